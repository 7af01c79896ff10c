import type { Digest } from 'xstate-signalbox';
import type { Rename } from './find-renames.js';
import { keywords } from './search-notes.js';
import { KEYWORDS, WIDEN } from './specialists.js';

interface Search {
  question: string;
  /** The names of the attachments. */
  notes: string[];
  recalledContext: string;
  wide: boolean;
  withSynonyms: boolean;
}

export function briefSearch({ question, notes, recalledContext, wide, withSynonyms }: Search): Digest[] {
  const search = KEYWORDS + [...new Set(keywords(question))].join(' ');
  const thesaurus: Digest = {
    problemStatement:
      'The notes may word these keywords differently. Suggest what their author might have written.',
    acceptanceCriteria: [
      '`asked` is one of the keywords and `also` means the same',
      'At most three for each, and none for names',
    ],
    recalledContext,
    decisions: [search],
    handoff: { to: 'thesaurus', deliverable: 'Pairs of a keyword and its synonym' },
  };
  return [
    {
      problemStatement:
        'The question may use a name that has since changed. Look for renames, replacements and abbreviations.',
      acceptanceCriteria: ['Retrieval is told of each other name, with the passage that gives it'],
      recalledContext,
      decisions: [search],
      handoff: { to: 'memory', inputs: notes, deliverable: 'Each other name with its source, or none' },
    },
    ...(withSynonyms ? [thesaurus] : []),
    {
      problemStatement:
        'Rank passages by how much of the keywords they cover, under any name that memory reports.',
      acceptanceCriteria: [
        'Rare words weigh more than common ones',
        'Confidence is high only if one note clearly matches best',
      ],
      recalledContext,
      decisions: [search, wide ? WIDEN : 'Match word stems exactly.'],
      handoff: {
        to: 'retrieval',
        inputs: [...notes, 'memory', ...(withSynonyms ? ['thesaurus'] : [])],
        deliverable: 'Up to six passages, each with file and line',
      },
    },
  ];
}

export function briefAuthor(question: string, renames: Rename[]): Digest {
  return {
    problemStatement: `Using only the retrieved passages, answer ${JSON.stringify(question)}`,
    acceptanceCriteria: [
      'Each claim ends with the number of its passage in brackets, such as [1]',
      'If no passage holds the answer, `answered` is false and nothing is guessed',
    ],
    recalledContext: renames.map(({ asked, also }) => `The notes also call ${asked} ${also}.`).join(' '),
    decisions: ['Where passages disagree, give both and say which is newer.'],
    handoff: { to: 'author', inputs: ['retrieval'], deliverable: 'At most three sentences, with citations' },
  };
}

export function briefWriter(inputs: string[]): Digest {
  return {
    problemStatement: 'A reader must be able to trace each claim to a retrieved passage, by file and line.',
    acceptanceCriteria: [
      'Citations are numbered in order of use',
      'With too little coverage, nothing is cited',
    ],
    recalledContext: '',
    decisions: [],
    handoff: { to: 'writer', inputs, deliverable: 'The text and its citations' },
  };
}
