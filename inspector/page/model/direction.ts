const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** Enough to tell the direction of a text that may be megabytes long. */
const SAMPLE_CHARACTERS = 2000;

/** The direction of most of a text's words. `dir="auto"` goes by the first letter, which may be a product's name. */
export function directionOf(text: string): 'ltr' | 'rtl' {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  if (!RIGHT_TO_LEFT.test(sample)) return 'ltr';
  const words = sample.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= words.length ? 'rtl' : 'ltr';
}

/** Names the invisible characters that reverse the text after them, so that a text shows what it says. */
export const revealOverrides = (text: string): string =>
  text.replace(/[\u202d\u202e]/g, (control) => `[U+${control.charCodeAt(0).toString(16).toUpperCase()}]`);
