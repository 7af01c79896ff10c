import { createTeam, type DigestArgs, type DigestReturn, type Result } from 'xstate-signalbox';
import type { Rename } from './find-renames.js';
import { type Passage, readNotes } from './read-notes.js';
import { keywords, type Match } from './search-notes.js';
import {
  type Draft,
  type Model,
  memory,
  modelSpecialists,
  quoteBest,
  retrieval,
  writer,
} from './specialists.js';
import { findDoubt } from './weigh-matches.js';
import { briefAuthor, briefSearch, briefWriter } from './write-digests.js';

/** `[1]` in the answer is the first citation. */
export interface Answer {
  found: boolean;
  /** True if one note clearly matches best, or a model read the passages and found the answer in them. */
  sure: boolean;
  answer: string;
  citations: Passage[];
}

const LONGEST_QUESTION = 1000;
const NO_ANSWER = 'The search found no answer in the notes. They may say it in other words.';
const HOW_TO_ATTACH = 'There are no notes to read. Attach a folder of Markdown files: --attach notes=FOLDER.';

/** Without a model the answer is quoted from the notes. With one it is written from them, and synonyms are tried. */
export function createAssistantTeam(model?: Model) {
  return createTeam({
    name: 'assistant',
    specialists: { memory, retrieval, writer, ...(model && modelSpecialists(model)) },
    coordinator: {
      digest: (args) => plan(args, model !== undefined),
      synthesize: ({ results }) => compose(results),
    },
  });
}

export default createAssistantTeam();

function plan({ task, round, results }: DigestArgs, withModel: boolean): DigestReturn<Answer> {
  const { ticket: question, attachments } = task;
  const passages = readNotes(attachments);
  if (passages.length === 0) return { cannotProceed: HOW_TO_ATTACH };
  if (question.length > LONGEST_QUESTION)
    return { cannotProceed: `Ask in at most ${LONGEST_QUESTION} characters.` };
  if (keywords(question).length === 0)
    return { cannotProceed: 'The question has no word to search for. Name its subject.' };

  const matches = outputOf<Match[]>(results, 'retrieval') ?? [];
  const wide = round === 2 && results.some(({ confidence }) => confidence === 'low');
  if (round === 1 || wide) {
    const files = new Set(passages.map(({ file }) => file));
    const covered = Math.round((matches[0]?.coverage ?? 0) * 100);
    const recalledContext =
      `The notes hold ${passages.length} passages in ${files.size} files.` +
      (wide ? ` An exact search covered only ${covered}% of the question.` : '');
    const notes = Object.keys(attachments);
    const search = briefSearch({ question, notes, recalledContext, wide, withSynonyms: wide && withModel });
    // A model is asked only once the search is over, and has found something.
    return withModel
      ? { delegate: search, next: 'digest' }
      : { delegate: [...search, briefWriter(['retrieval'])] };
  }
  if (!withModel || matches.length === 0 || results.some(({ id }) => id === 'author'))
    return { answer: compose(results) };
  const renames = outputOf<Rename[]>(results, 'memory') ?? [];
  return { delegate: [briefAuthor(question, renames), briefWriter(['retrieval', 'author'])] };
}

function outputOf<Output>(results: Result[], id: string): Output | undefined {
  return results.findLast((result) => result.id === id && result.status === 'done')?.output as
    | Output
    | undefined;
}

function compose(results: Result[]): Answer {
  const standing = results.filter(({ superseded }) => !superseded);
  const matches = outputOf<Match[]>(results, 'retrieval') ?? [];
  const written = outputOf<Draft>(standing, 'writer');
  // If the model failed, the run is partial, and the passages still answer in their own words.
  const draft = written ?? quoteBest(matches);
  if (draft.citations.length === 0) return { found: false, sure: false, answer: NO_ANSWER, citations: [] };

  const sure =
    standing.some(({ id, confidence }) => id === 'retrieval' && confidence === 'high') ||
    (written !== undefined && standing.some(({ id }) => id === 'author'));
  const doubt = findDoubt(matches) ?? 'only a looser search found a match';
  const hedge = sure ? [] : [`Not sure: ${doubt}. The closest passages may not answer it:`];

  const citations: Passage[] = draft.citations.map(({ file, line, heading, text }) => ({
    file,
    line,
    heading,
    text,
  }));
  const quoted = new Set(
    citations.flatMap(({ file, heading, text }) => keywords(`${file} ${heading} ${text}`)),
  );
  const renames = (outputOf<Rename[]>(results, 'memory') ?? []).filter(({ also }) =>
    keywords(also).every((word) => quoted.has(word)),
  );
  const context = renames.map(({ asked, also, source }) => {
    const cited = citations.findIndex(({ file, line }) => file === source.file && line === source.line) + 1;
    return `Read "${asked}" as "${also}" too. [${cited || citations.push(source)}]`;
  });
  return { found: true, sure, answer: [...hedge, draft.text, ...context].join('\n'), citations };
}
