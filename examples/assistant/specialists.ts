import { type Digest, type ExecuteArgs, specialist } from 'xstate-signalbox';
import { type ModelOptions, modelSpecialist } from 'xstate-signalbox/ai';
import * as z from 'zod';
import { findRenames, type Rename } from './find-renames.js';
import { readNotes } from './read-notes.js';
import { keywords, type Match, searchNotes } from './search-notes.js';
import { bestOfEachNote, chooseQuotes, findDoubt, isEnough } from './weigh-matches.js';

export type Model = ModelOptions['model'];

export const KEYWORDS = 'Keywords: ';
export const WIDEN = 'Forgive spelling, and count words from elsewhere in the same note.';

/** What the writer returns: `[1]` in its text is the first citation. With none, it found no answer. */
export interface Draft {
  text: string;
  citations: Match[];
}

function keywordsOf({ decisions }: Digest): string[] {
  return keywords(decisions.find((decision) => decision.startsWith(KEYWORDS))?.slice(KEYWORDS.length) ?? '');
}

export const memory = specialist({
  description: 'Remembers what the notes say was renamed or replaced, which changes what a question means',
  execute({ digest, inputs, send }: ExecuteArgs): Rename[] {
    const renames = findRenames(keywordsOf(digest), readNotes(inputs));
    for (const { asked, also, source } of renames) {
      send({
        type: 'signal.attention',
        to: 'retrieval',
        topic: `${asked} = ${also}`,
        summary: `Search for ${also} as well as ${asked}`,
        evidence: [`${source.file}:${source.line} ${source.text}`.slice(0, 500)],
      });
    }
    return renames;
  },
});

export const retrieval = specialist({
  description: 'Finds the passages that cover a question, and says how sure it is',
  execute({ digest, inputs: { memory: _, thesaurus, ...notes }, inbox, send }: ExecuteArgs): Match[] {
    const heard = inbox
      .read()
      .flatMap(({ type, topic = '' }) => (type === 'signal.attention' ? [topic.split(' = ')] : []));
    const aliases = [
      ...heard.map(([asked = '', also = '']) => ({ asked, also })),
      ...(synonyms.safeParse(thesaurus).data?.synonyms ?? []),
    ];
    const wide = digest.decisions.includes(WIDEN);
    const ranked = searchNotes(readNotes(notes), keywordsOf(digest), aliases, wide);
    // The rival notes are always among the six, so that the lead over them can be weighed.
    const kept = [...new Set([...bestOfEachNote(ranked), ...ranked])].slice(0, 6);
    const matches = ranked
      .filter((match) => kept.includes(match))
      .map((match, at) => ({ number: at + 1, ...match }));

    const doubt = findDoubt(matches);
    const summary = doubt ? `Not sure: ${doubt}` : 'One note clearly matches best';
    // `low` asks for another pass, so it is sent only while the wide search is still to be tried.
    const level = wide ? 'medium' : !isEnough(matches) ? 'low' : doubt ? 'medium' : 'high';
    send({ type: 'signal.confidence', level, summary });
    send({
      type: 'signal.handoff',
      summary: `${matches.length} passages to answer from`,
      output: level === 'low' ? [] : matches,
    });
    return matches;
  },
});

const synonyms = z.object({ synonyms: z.array(z.object({ asked: z.string(), also: z.string() })) });
const written = z.object({ answered: z.boolean(), text: z.string() });

export function modelSpecialists(model: Model) {
  return {
    thesaurus: modelSpecialist({
      model,
      description: 'Suggests other words that notes might use for the keywords of a question',
      outputSchema: synonyms,
    }),
    author: modelSpecialist({
      model,
      description: 'Answers from the passages that it is handed, and from nothing else',
      outputSchema: written,
    }),
  };
}

export const writer = specialist({
  description: "Quotes the best passages, or checks the citations in an author's answer",
  execute({ inputs }: ExecuteArgs): Draft {
    const matches = inputs.retrieval as unknown as Match[];
    if (!inputs.author) return quoteBest(matches);
    const { answered, text } = written.parse(inputs.author);
    return answered ? checkCitations(text, matches) : { text: '', citations: [] };
  },
});

/** Numbers the cited passages in order of use. Throws if the model cites none, or one that it made up. */
function checkCitations(text: string, matches: Match[]): Draft {
  const citations: Match[] = [];
  const renumber = (number: string) => {
    const match = matches[Number(number) - 1];
    if (!match) throw new Error(`The model cited [${number}], which it was not given.`);
    return `[${citations.indexOf(match) + 1 || citations.push(match)}]`;
  };
  const renumbered = text.replace(/(?<!\w)\[(\d+(?:, ?\d+)*)\]|(?<=\w)\[([1-6])\]/g, (_, list, single) =>
    (list ?? single).split(',').map(renumber).join(''),
  );
  if (citations.length === 0) throw new Error('The model answered without citing a passage.');
  return { text: renumbered, citations };
}

/** Without a model, the answer is the best passages in their own words. */
export function quoteBest(matches: Match[]): Draft {
  const citations = chooseQuotes(matches);
  return { text: citations.map(({ text }, index) => `${text} [${index + 1}]`).join('\n'), citations };
}
