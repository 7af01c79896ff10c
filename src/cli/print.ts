import { printable } from './printable.js';

/** Writes to the real standard output, even after `--json` or the live view has redirected it. It escapes nothing. */
export const writeOut = process.stdout.write.bind(process.stdout);

/** Writes a line to standard output. Control characters are escaped, so any text is safe. */
export function print(text: string): void {
  writeOut(`${printable(text)}\n`);
}

/** Like `print`, but writes to standard error. */
export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Writes lines that have colours, and whose text has been made printable already. */
export function printStyled(lines: string[]): void {
  if (lines.length > 0) writeOut(`${lines.join('\n')}\n`);
}

/** Redirects other writes to standard error, so that a team's logs cannot mix with the command's output. */
export function reserveStdout(): void {
  process.stdout.write = ((...args: Parameters<typeof writeOut>) =>
    process.stderr.write(...args)) as typeof writeOut;
}

/** Resolves when all output has been written, or the reader has closed the pipe. */
export async function flush(): Promise<void> {
  await new Promise((done) => writeOut('', done));
  await new Promise((done) => process.stderr.write('', done));
}
