import type { TaskInput } from '../../runtime/prepare-run.js';
import { usageError } from '../command.js';
import { notText, readText } from './decode-text.js';
import { readAttachment, readTextOrFile } from './read-attachment.js';
import { readPairs } from './read-pairs.js';

const STDIN = '-';
const NO_TICKET = 'There is no ticket. Give it in quotes after the team file, or on standard input.';

export async function readTask(
  ticket: string | undefined,
  flags: { attach?: string[]; constraint?: string[] },
): Promise<TaskInput> {
  const paths = readPairs('attach', 'NAME=PATH', flags.attach);
  if ([ticket ?? STDIN, ...paths.values()].filter((source) => source === STDIN).length > 1)
    throw usageError('Standard input can give the ticket or one attachment, and no more.');
  if (ticket === undefined && process.stdin.isTTY) throw usageError(NO_TICKET);

  const attachments = new Map<string, unknown>();
  for (const [name, path] of paths) {
    if (path === '') throw usageError(`--attach ${name}= needs a path.`);
    attachments.set(
      name,
      await (path === STDIN ? readTextOrFile(process.stdin, 'Standard input') : readAttachment(path)),
    );
  }
  const text = ticket === undefined || ticket === STDIN ? await readStdinTicket() : ticket;
  if (text.trim() === '') throw usageError(NO_TICKET);
  return { ticket: text, attachments: Object.fromEntries(attachments), constraints: flags.constraint ?? [] };
}

/** Reads the ticket without the final line break that `echo` and editors add. */
async function readStdinTicket(): Promise<string> {
  const text = await readText(process.stdin, 'Standard input', 'ticket');
  if (text === undefined) throw notText('Standard input');
  return text.replace(/\r?\n$/, '');
}
