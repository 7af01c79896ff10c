const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]/u;
const WORD = /[\p{L}\p{N}\p{M}]/u;

/** `paired` is for scripts without spaces. Korean is one too, because it attaches particles to its words. */
type CharacterKind = 'break' | 'spaced' | 'paired';

/** Testing Unicode properties is slow, and a text uses few distinct characters. It holds at most 65,536. */
const kinds = new Map<number, CharacterKind>();

function kindOf(code: number): CharacterKind {
  // A folded text has no capitals, so its only ASCII word characters are a-z and 0-9.
  if (code < 128) return (code >= 97 && code <= 122) || (code >= 48 && code <= 57) ? 'spaced' : 'break';
  let kind = kinds.get(code);
  if (!kind) {
    const character = String.fromCharCode(code);
    kind = !WORD.test(character) ? 'break' : UNSPACED.test(character) ? 'paired' : 'spaced';
    kinds.set(code, kind);
  }
  return kind;
}

/**
 * Calls `visit` with the position of each word of a folded text. For a script without spaces, it visits overlapping
 * pairs of characters instead.
 */
export function splitWords(text: string, visit: (start: number, end: number, pair: boolean) => void): void {
  for (let start = 0; start < text.length; ) {
    const kind = kindOf(text.charCodeAt(start));
    let end = start + 1;
    if (kind !== 'break') while (end < text.length && kindOf(text.charCodeAt(end)) === kind) end++;
    if (kind === 'spaced') visit(start, end, false);
    else if (kind === 'paired') {
      if (end - start === 1) visit(start, end, true);
      for (let at = start; at + 2 <= end; at++) visit(at, at + 2, true);
    }
    start = end;
  }
}
