/** Control characters except tab and line feed, and the marks that break lines or reorder text on screen. */
const CONTROL_CHARACTERS = /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Uses JSON's escape syntax, so that an escaped JSON document still parses to the same value. */
const escapeCharacter = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Escapes the characters that could control a terminal. Line breaks are kept. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(CONTROL_CHARACTERS, escapeCharacter);
}

/** Like `printable`, but on one line, so that the text cannot imitate a line that the command printed. */
export function printableLine(text: string): string {
  return printable(text.replace(/[ \t\r\n]+/g, ' ').trim());
}
