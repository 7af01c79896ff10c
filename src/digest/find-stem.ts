// Letters are compared as codes, because this runs for every word of a ticket and strings are much slower.
const [D, E, G, I, L, N, S, U, Y] = Array.from('degilnsuy', (letter) => letter.charCodeAt(0));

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
  if (text.charCodeAt(at - 1) === S && text.charCodeAt(at - 2) !== S && text.charCodeAt(at - 2) !== U) at--;

  const last = text.charCodeAt(at - 1);
  const before = text.charCodeAt(at - 2);
  if (last === G && before === N && text.charCodeAt(at - 3) === I && at - 3 >= floor) at -= 3;
  else if (last === D && before === E && at - 2 >= floor) at -= 2;
  else if (last === Y && before === L && at - 2 > floor) at -= 2;

  for (; at > floor; at--) {
    const code = text.charCodeAt(at - 1);
    const doubled = code >= 97 && code <= 122 && code === text.charCodeAt(at - 2);
    if (code !== E && code !== I && code !== Y && !doubled) break;
  }
  return at;
}
