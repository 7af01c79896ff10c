const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]/u;
const WORD = /[\p{L}\p{N}\p{M}]/u;

const BREAK = 1;
const SPACED = 2;
/** Korean counts too: it has spaces, but glues particles to its words. */
const PAIRED = 3;

let kinds: Uint8Array | undefined;

function kindOf(code: number): number {
  if (code < 128) return (code >= 97 && code <= 122) || (code >= 48 && code <= 57) ? SPACED : BREAK;
  kinds ??= new Uint8Array(0x10000);
  if (!kinds[code]) {
    const character = String.fromCharCode(code);
    kinds[code] = !WORD.test(character) ? BREAK : UNSPACED.test(character) ? PAIRED : SPACED;
  }
  return kinds[code] as number;
}

/**
 * Visits the words of a folded text by position, so that a caller that hashes them makes no strings.
 * A script without spaces gives overlapping pairs of characters in place of words.
 */
export function splitWords(text: string, visit: (start: number, end: number, pair: boolean) => void): void {
  for (let start = 0; start < text.length; ) {
    const kind = kindOf(text.charCodeAt(start));
    let end = start + 1;
    if (kind !== BREAK) while (end < text.length && kindOf(text.charCodeAt(end)) === kind) end++;
    if (kind === SPACED) visit(start, end, false);
    else if (kind === PAIRED) {
      if (end - start === 1) visit(start, end, true);
      for (let at = start; at + 2 <= end; at++) visit(at, at + 2, true);
    }
    start = end;
  }
}
