import type { Match } from './search-notes.js';

/** The share of a question that a passage must cover to be quoted at all. */
const ENOUGH = 0.6;
/** To be sure, the best passage must cover this share, and its score must lead every other note's by `LEAD`. */
const MOST = 0.7;
const LEAD = 0.25;

export function isEnough(matches: Match[]): boolean {
  return matches.some(({ coverage }) => coverage >= ENOUGH);
}

/** Why the best match may be the wrong one. Undefined if the evidence is clear. */
export function findDoubt(matches: Match[]): string | undefined {
  const [best, rival] = bestOfEachNote(matches);
  if (best?.lacks[0]) return `the best note does not mention "${best.lacks[0].slice(0, 40)}"`;
  if (!best || best.coverage < MOST) return 'the best passage matches only part of the question';
  if (rival && best.score - rival.score < LEAD) return 'several notes match about equally well';
  return undefined;
}

/** The best passage of each of the three best notes. */
export function bestOfEachNote<Ranked extends { file: string }>(ranked: Ranked[]): Ranked[] {
  const files = [...new Set(ranked.map(({ file }) => file))].slice(0, 3);
  return files.flatMap((file) => ranked.find((match) => match.file === file) ?? []);
}

/** The passages to quote: those of the best note if it is clearly the best, and otherwise the alternatives. */
export function chooseQuotes(matches: Match[]): Match[] {
  const [best] = matches;
  if (!best || !isEnough(matches)) return [];
  if (findDoubt(matches)) return bestOfEachNote(matches).filter(({ score }) => score > best.score / 2);
  return matches
    .filter(({ file, coverage }) => file === best.file && coverage >= best.coverage - 0.1)
    .slice(0, 3);
}
