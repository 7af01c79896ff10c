/** The shortest stem, so that "sing" and "red" keep their endings. */
const SHORTEST = 3;

/**
 * Returns where the stem of the word `text[start, end)` ends. Only English inflections are removed: "verify",
 * "verifies" and "verified" all give "verif". A stem is only compared, so it need not be a word.
 */
export function findStem(text: string, start: number, end: number): number {
  const floor = start + SHORTEST;
  if (end <= floor) return end;
  let at = end;
  if (text[at - 1] === 's' && text[at - 2] !== 's' && text[at - 2] !== 'u') at--;

  if (text.endsWith('ing', at) && at - 3 >= floor) at -= 3;
  else if (text.endsWith('ed', at) && at - 2 >= floor) at -= 2;
  else if (text.endsWith('ly', at) && at - 2 > floor) at -= 2;

  for (; at > floor; at--) {
    const letter = text.charAt(at - 1);
    const doubled = letter >= 'a' && letter <= 'z' && letter === text[at - 2];
    if (letter !== 'e' && letter !== 'i' && letter !== 'y' && !doubled) break;
  }
  return at;
}
