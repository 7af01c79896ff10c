import { createTeam, type Digest, specialist } from 'xstate-signalbox';
import { placeholderMachine } from './placeholder-machine.js';
import { PAUSE_MS, paragraphsOf } from './read-draft.js';

const LONG_SENTENCE = 30;
/** Letters of any script count. A domain ends in letters and does not begin like a version, as in `pkg@4.2.0`. */
const EMAIL =
  /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+'’%-]{0,63}@(?!\d+\.\d+\.\d)(?:[\p{L}\p{M}\p{N}-]+\.)+(?:xn--[a-z\d-]+|\p{L}[\p{L}\p{M}]+)(?![\p{L}\p{N}])/gu;

const readability = specialist({
  description: 'Finds sentences that are too long to read at a glance',
  async execute({ inputs, progress, abortSignal }) {
    const paragraphs = paragraphsOf(inputs.draft);
    const notes: string[] = [];
    for (const [index, paragraph] of paragraphs.entries()) {
      progress(`Reading paragraph ${index + 1} of ${paragraphs.length}`);
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      abortSignal.throwIfAborted();
      for (const { segment } of new Intl.Segmenter('en', { granularity: 'sentence' }).segment(paragraph)) {
        const words = segment.trim().split(/\s+/).length;
        if (words > LONG_SENTENCE) notes.push(`Paragraph ${index + 1} has a sentence of ${words} words.`);
      }
    }
    return notes;
  },
});

const privacy = specialist({
  description: 'Asks before an email address is made public',
  async execute({ inputs, ask }) {
    const notes: string[] = [];
    for (const address of new Set(String(inputs.draft).match(EMAIL))) {
      const isPublic = await ask(address, { text: `May ${address} be made public?` });
      if (isPublic !== true) notes.push(`Remove the address ${address}.`);
    }
    return notes;
  },
});

const placeholders = specialist({
  description: 'Finds text that was left unfinished',
  logic: placeholderMachine,
});

export const team = createTeam({
  name: 'before-you-post',
  specialists: { readability, placeholders, privacy },
  coordinator: {
    digest({ task }) {
      const brief = (to: string, problemStatement: string, criterion: string): Digest => ({
        problemStatement,
        acceptanceCriteria: [criterion],
        recalledContext: `Paragraphs in the draft: ${paragraphsOf(task.attachments.draft).length}.`,
        decisions: ['Point at faults, and leave the rewriting to the author'],
        handoff: { to, deliverable: 'One note for each fault', inputs: ['draft'] },
      });
      return {
        delegate: [
          brief(
            'readability',
            'Readers skim announcements on a phone.',
            `Sentences over ${LONG_SENTENCE} words are noted`,
          ),
          brief(
            'placeholders',
            'Unfinished markers such as TODO, TBD or a bracketed [link] embarrass the author once subscribers see them.',
            'Each placeholder is noted with its paragraph',
          ),
          brief(
            'privacy',
            'A published email address draws spam.',
            'The author has approved each address that stays',
          ),
        ],
      };
    },
    synthesize: ({ results }) =>
      results.flatMap((result) => (result.status === 'done' && !result.superseded ? result.output : [])),
  },
});
