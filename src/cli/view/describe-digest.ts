import type { Digest } from '../../digest/digest.js';
import { atTerminal, line, paint } from './style.js';

const LABEL_WIDTH = 9;
/** The width of the label plus the deepest indent of a labelled line. */
const MARGIN = LABEL_WIDTH + 11;

export function describeDigest(digest: Digest): string[] {
  const { problemStatement, acceptanceCriteria, recalledContext, decisions, handoff } = digest;
  return [
    ...labelled('problem', [problemStatement]),
    ...labelled('criteria', acceptanceCriteria),
    ...labelled('known', [recalledContext]),
    ...labelled('decided', decisions),
    ...labelled('deliver', [handoff.deliverable]),
    ...labelled('inputs', [handoff.inputs?.join(', ') ?? '']),
  ];
}

/** Puts texts in a column beside their label. Returns no lines if every text is empty. */
export function labelled(label: string, texts: readonly string[]): string[] {
  return texts
    .filter((text) => text !== '')
    .flatMap((text) =>
      wrap(line(text)).map((row, index) => (index > 0 && texts.length > 1 ? `  ${row}` : row)),
    )
    .map((row, index) => `${paint.dim((index === 0 ? label : '').padEnd(LABEL_WIDTH))} ${row}`);
}

/** Wraps text only on a terminal. In a pipe each text stays on one line, so that `grep` can find it. */
function wrap(text: string): string[] {
  if (!atTerminal) return [text];
  const width = Math.max(30, (process.stdout.columns || 80) - MARGIN - 2);
  return text.match(new RegExp(`\\S.{0,${width}}(?= |$)|\\S+`, 'gu')) ?? [];
}
