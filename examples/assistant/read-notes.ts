import { stripVTControlCharacters } from 'node:util';
import { Lexer, type MarkedToken, type Token } from 'marked';

/** A paragraph, list item, table row or code block: the unit that is searched and cited. */
export interface Passage {
  file: string;
  line: number;
  /** The headings above it, joined by ` > `. */
  heading: string;
  text: string;
}

export const NOTE_FILE = /\.(?:md|markdown|mdx|txt)$/i;
const LONGEST = 1200;

/** An attachment is one note, or a folder of them by path. Its name does not matter. */
export function readNotes(attachments: Record<string, unknown>): Passage[] {
  return Object.entries(attachments).flatMap(([name, value]) => {
    if (typeof value === 'string') return readNote(name, value);
    const files = Object.entries(value ?? {});
    return files.flatMap(([file, text]) =>
      typeof text === 'string' && (files.length === 1 || NOTE_FILE.test(file)) ? readNote(file, text) : [],
    );
  });
}

function readNote(file: string, saved: string): Passage[] {
  const source = stripVTControlCharacters(saved)
    .replace(/^\uFEFF/, '')
    .replace(/\r\r?\n|\r/g, '\n')
    .replaceAll('\u00a0', ' ')
    .normalize();
  const front = /^\s*---[ \t]*\n(?=\n*[\w-]+:)[\s\S]*?\n---[ \t]*(?:\n|$)/.exec(source)?.[0] ?? '';
  const headings = [/^title: *["']?(.*?)["']? *$/m.exec(front)?.[1]];
  const passages: Passage[] = [];

  const add = (raw: string, line: number, lead = '') => {
    const heading = [...new Set(headings)].filter(Boolean).join(' > ').slice(0, 200);
    const text = `${lead} ${raw}`.replace(/[\s\p{Cc}]+/gu, ' ').trim();
    for (const [piece] of text.matchAll(new RegExp(`.{1,${LONGEST}}(?: |$)|.{1,${LONGEST}}`, 'gu'))) {
      passages.push({ file, line, heading, text: piece.trim() });
    }
  };
  for (const [index, field] of front.split('\n').entries()) {
    if (/^(?!title:)[\w-]+: *\S/.test(field)) add(field, index + 1);
  }

  const body = source.slice(front.length);
  const tokens = Lexer.lex(body) as MarkedToken[];
  let line = 1 + countLines(front);
  let offset = 0;
  for (const [index, token] of tokens.entries()) {
    // The lexer drops some text, such as a repeated link definition, so each token is found again.
    const start = Math.max(offset, body.indexOf(token.raw, offset));
    line += countLines(body.slice(offset, start));
    const before = tokens.slice(Math.max(0, index - 2), index).findLast(({ type }) => type !== 'space');
    // "To roll back, run:" is what makes the list or command under it findable.
    const lead =
      before?.type === 'paragraph' && /:\s*$/.test(before.text) ? plain(before.tokens).slice(-200) : '';
    if (token.type === 'heading') {
      headings.length = token.depth;
      headings.push(plain(token.tokens));
    } else if (token.type === 'table') {
      for (const [row, cells] of token.rows.entries()) {
        if (isPointer(cells.map((cell) => cell.text).join(' '))) continue;
        add(
          cells.map((cell, at) => `${plain(token.header[at]?.tokens)}: ${plain(cell.tokens)}`).join('; '),
          line + 2 + row,
        );
      }
    } else if (token.type === 'list' && !token.ordered && !lead) {
      let itemLine = line;
      for (const item of token.items) {
        if (!isPointer(item.text)) add(plain(item.tokens), itemLine);
        itemLine += countLines(item.raw);
      }
    } else if (token.type === 'code' || !isPointer(token.raw)) {
      add(plain([token]), line, token.type === 'list' || token.type === 'code' ? lead : '');
    }
    line += countLines(token.raw);
    offset = start + token.raw.length;
  }
  return passages;
}

const NOTE_LINK = /\[\[([^\][]*)\]\]|\[([^\][]*)\](?:\((?:(?!\w+:)[^()]*|[^()]*\.md)\)|\[[^\][]*\])/g;

/** An index or a "see also" is mostly links to notes. It repeats their titles, but holds no answer. */
function isPointer(markdown: string): boolean {
  const countLetters = (text: string) => text.match(/\p{L}/gu)?.length ?? 0;
  const rest = countLetters(markdown.replace(NOTE_LINK, ''));
  return countLetters(markdown.replace(NOTE_LINK, '$1$2')) > 3 * rest;
}

function plain(tokens: Token[] = []): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === 'list')
        return token.items
          .map((item, at) => ` ${token.ordered ? `${at + 1}.` : '-'} ${plain(item.tokens)}`)
          .join('');
      if (token.type === 'html')
        return token.text.replace(
          /<!--[\s\S]*?(?:-->|$)|<\/?(?:a|b|br|details|div|em|i|img|kbd|p|span|strong|summary|table|t[dhr])\b[^<>]*>/g,
          ' ',
        );
      if (token.type === 'link' && token.text !== token.href && /^https?:/.test(token.href))
        return `${plain(token.tokens)} (${token.href})`;
      if ('tokens' in token && token.type !== 'del') return plain(token.tokens);
      return token.type === 'del' ? token.raw : 'text' in token ? token.text : ' ';
    })
    .join('')
    .replace(/\[\[(?:[^\][|]*\|)?([^\][]*)\]\]/g, '$1');
}

const countLines = (text: string) => text.split('\n').length - 1;
