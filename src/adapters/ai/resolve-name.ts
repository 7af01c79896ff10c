import { isRecord } from '../../values/json.js';

/** Words that models put around a name, as in "the billing agent". */
const FILLER = /^the\b|\b(agent|specialist)$/g;

/**
 * The one name that a model's text can mean, whatever its case, accents, quotes and separators. Anything else,
 * a misspelling included, is returned as it is, and the gate refuses it with the list of names.
 */
export function resolveName(given: unknown, names: string[]): unknown {
  const only = Array.isArray(given) && given.length === 1 ? given[0] : given;
  const text = isRecord(only) ? only.name : only;
  if (typeof text !== 'string') return given;
  if (names.includes(text)) return text;

  // A model may copy a whole line of the roster: "name: description".
  const [label = ''] = text.split(/: | \(| - /);
  for (const form of [text, label]) {
    for (const simplify of [toLowerCase, toLetters, withoutFiller]) {
      const wanted = simplify(form);
      const matches = names.filter((name) => wanted && simplify(name) === wanted);
      if (matches.length > 0) return matches.length === 1 ? matches[0] : given;
    }
  }
  return given;
}

function toLowerCase(text: string): string {
  return text.trim().toLowerCase();
}

function toWords(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}+#]+/gu, ' ')
    .trim();
}

/** A separator between digits stays, because "v1.2" is not "v12". */
function toLetters(text: string): string {
  return toWords(text).replace(/(?<!\d) | (?!\d)/g, '');
}

function withoutFiller(text: string): string {
  return toLetters(toWords(text).replace(FILLER, ''));
}
