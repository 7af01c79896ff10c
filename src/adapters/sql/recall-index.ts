import type { StoredEntry } from '../../recall/knowledge.js';
import { digestTerms, recallTerms } from '../../recall/recall-terms.js';
import { searchWords } from '../../runtime/store/search-words.js';
import { toKey } from './to-key.js';

/** Recall reads only this many of the newest entries for each token, so its cost is flat as a store grows. */
export const ENTRIES_PER_TOKEN = 200;
const MAX_PAIRS = 16;
const MIN_CANDIDATES = 48;

/** The tokens under which each entry of one ticket is found. A run without a scope takes no part in recall. */
export function entryTokens(scope: string, group: [StoredEntry, ...StoredEntry[]]): number[][] {
  if (scope === '') return group.map(() => []);
  const ofTicket = termsAndPairs(group[0].entry.ticket);
  return group.map(({ team, entry }) =>
    toTokens(scope, [toKey(team)], [...ofTicket, ...digestTerms(entry.digest)]),
  );
}

/** The tokens to look up for a text. `teamKeys` are values of the `team` column. */
export function queryTokens(scope: string, teamKeys: string[], text: string): number[] {
  return toTokens(scope, teamKeys, termsAndPairs(text));
}

/** The tokens by which `search` finds a ticket, or those that it looks up for a query. */
export function wordTokens(text: string): number[] {
  return toTokens('', [''], [...searchWords(text)]);
}

/**
 * The entries worth ranking, given the ids found for each token: those that share the most tokens, and those
 * that share the rarest. An old entry is past the newest of every common token, so only rarity can find it.
 */
export function pickCandidates(idsByToken: number[][], limit: number): number[] {
  const scores = new Map<number, { id: number; shared: number; rarity: number }>();
  for (const ids of idsByToken) {
    for (const id of ids) {
      const score = scores.get(id) ?? { id, shared: 0, rarity: 0 };
      score.shared += 1;
      score.rarity += 1 / ids.length;
      scores.set(id, score);
    }
  }
  const best = (by: 'shared' | 'rarity') =>
    [...scores.values()]
      .sort((a, b) => b[by] - a[by] || b.id - a.id)
      .slice(0, Math.max(MIN_CANDIDATES, limit));
  return [...new Set([...best('shared'), ...best('rarity')].map(({ id }) => id))];
}

/** Two neighbouring words are often rare even where each is common. */
function termsAndPairs(text: string): string[] {
  const terms = recallTerms(text);
  return [...terms, ...terms.slice(1, MAX_PAIRS + 1).map((term, index) => `${terms[index]} ${term}`)];
}

/**
 * A token is a hash of scope, team and term. So a busy scope cannot crowd out a quiet one, no text is ever read
 * as query syntax, and the index holds no words. A collision adds a candidate that is then filtered out.
 */
function toTokens(scope: string, teamKeys: string[], terms: string[]): number[] {
  const tokens = teamKeys.flatMap((team) => {
    const seed = mix([0x811c9dc5, 0x9e3779b9], `${scope}\n${team}\n`);
    return terms.map((term) => {
      const [high, low] = mix(seed, term);
      return (high >>> 16) * 2 ** 32 + (low >>> 0);
    });
  });
  return [...new Set(tokens)];
}

/** Two lanes of multiply and xor. This is part of the stored format: a change needs a migration. */
function mix([high, low]: [number, number], text: string): [number, number] {
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    high = Math.imul(high ^ unit, 0x01000193);
    low = Math.imul(low ^ unit, 0x5bd1e995);
    low ^= low >>> 15;
  }
  return [high, low];
}
