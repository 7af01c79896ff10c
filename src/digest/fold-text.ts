const NOT_ASCII = /[^\0-\x7f]/;
/** Zero-width characters, and the accents of Latin, Greek and Cyrillic letters. */
const IGNORED = /\p{Default_Ignorable_Code_Point}|[\u0300-\u036f]/gu;

/**
 * Up to 128 characters, and then those that belong to the last one: marks, Hangul vowels and final consonants,
 * half-width voicing marks and Kirat Rai vowels. No real text has more than 30 of these in a row (UAX #15).
 */
const PIECE = /.{1,128}(?:\p{M}|[\u1160-\u11ff\uff9e\uff9f\u{16d67}\u{16d68}]){0,30}/gsu;
/** Combining marks start at U+0300, so a text that does not match has no long run of them. */
const MAY_HAVE_LONG_RUN = /[^\0-\u02ff]{32}/;

/** Gives one spelling to texts that differ only in case, width, accents or invisible characters. */
export function foldText(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const decomposed = normalizeInPieces(text, 'NFKD');
  return normalizeInPieces(decomposed.toLowerCase().replace(IGNORED, ''), 'NFC');
}

/** `normalize` takes quadratic time on a long run of combining marks, so it is given short pieces. */
function normalizeInPieces(text: string, form: 'NFKD' | 'NFC'): string {
  if (!MAY_HAVE_LONG_RUN.test(text)) return text.normalize(form);
  return text.replace(PIECE, (piece) => piece.normalize(form));
}
