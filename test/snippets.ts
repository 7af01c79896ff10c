import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const listPages = (root: string) => [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/**
 * The code blocks of the manual in `root`, each with a path in `scratch`. A block fenced `ts file=NAME` can be
 * imported by later ones, and one fenced `ts server` is compiled but not run.
 */
export const readSnippets = (root: string, scratch: string) =>
  listPages(root).flatMap((page) =>
    [...readFileSync(join(root, page), 'utf8').matchAll(/^```(tsx?)( .*)?\n([\s\S]*?)^```/gm)].map(
      ([, language, info = '', code], index) => {
        const isTest = code.includes("from 'vitest'");
        const name = /file=(\S+)/.exec(info)?.[1] ?? `block-${index + 1}${isTest ? '.test' : ''}.${language}`;
        return {
          title: `${page}: ${name}`,
          path: join(scratch, page.replace(/\W/g, '-'), name),
          code,
          isTest,
          runs: !info.includes('server'),
        };
      },
    ),
  );

export function writeSnippets(snippets) {
  for (const { path, code } of snippets) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
  }
}

/** What the comments after a snippet's `console.log` calls promise, and it did not print. */
export function findUnprinted(code: string, printed: string) {
  const squeeze = (text) => text.replace(/\s+/g, ' ');
  const promised = [...code.matchAll(/console\.log\(.*\); \/\/ (.+)/g)].map(([, text]) => squeeze(text));
  return promised.filter((text) => !squeeze(printed).includes(text));
}
