import type { FilePart } from 'ai';
import { digestToText } from '../../digest/digest.js';
import type { ExecuteArgs } from '../../runtime/functions.js';
import { describeFile, fileInfo, isFile } from '../../values/file.js';
import { paragraphs, quote, quoteAll, rarestFirst, section } from './quote-data.js';
import type { Readable } from './read-tool.js';

/** The first message of a model specialist, in the pieces that can be cut and those that cannot. */
export interface WrittenBrief {
  inputs: (Readable & { name: string })[];
  files: FilePart[];
  /** The earlier actions, the digest and the constraints. */
  instructions: string;
}

const MAX_EARLIER_CHARS = 16_000;
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|csv)\b/i;

export const isTextFile = ({ mediaType }: { mediaType: string }) => TEXT_TYPE.test(mediaType);

/** With `quoteTextFiles`, a file that holds text becomes a quoted input and not a file part. */
export function writeBrief(args: ExecuteArgs, quoteTextFiles = false): WrittenBrief {
  const files: FilePart[] = [];
  const inputs: WrittenBrief['inputs'] = [];
  const addInput = (name: string, text: string) =>
    inputs.push({ name, id: `input ${inputs.length + 1}`, text, offset: 0 });

  const takeFile = (value: unknown) => {
    const info = fileInfo(value);
    if (!info) return value;
    const bytes = isFile(value) ? Buffer.from(value.data, 'base64') : decodeDataUrl(String(value));
    if (quoteTextFiles && isTextFile(info)) return `${describeFile(info)}:\n${bytes.toString()}`;
    const mediaType = info.mediaType.replace(/ ?;.*/, '').toLowerCase();
    files.push({ type: 'file', mediaType, filename: info.filename, data: bytes.toString('base64') });
    return `Attached file ${files.length}: ${describeFile(info)}`;
  };
  for (const [name, value] of Object.entries(args.inputs)) {
    const shown = takeFile(value);
    addInput(name, typeof shown === 'string' ? shown : JSON.stringify(shown, (_key, item) => takeFile(item)));
  }

  const { digest, constraints } = args;
  const instructions = paragraphs(
    quoteEarlier(args),
    digestToText(digest),
    section('Constraints', constraints),
  );
  return { inputs, files, instructions };
}

export function quoteInput(name: string, value: string): string {
  return quote({ source: { input: name }, value });
}

/** The cap leaves out the oldest actions of the most common kind. */
function quoteEarlier({ earlier }: ExecuteArgs): string {
  const quotations = earlier.toReversed().map(({ name, unfinished, ...value }) => ({
    source: { action: name, unfinished: unfinished && 'it was interrupted, and may have happened' },
    value,
  }));
  return section(
    'Already done by you in this run, newest first for each tool. Do not repeat an action that changed something',
    quoteAll(rarestFirst(quotations, 'action'), MAX_EARLIER_CHARS),
  );
}

function decodeDataUrl(url: string): Buffer {
  const comma = url.indexOf(',');
  const data = url.slice(comma + 1);
  if (/;base64$/i.test(url.slice(0, comma))) return Buffer.from(data, 'base64');
  // `decodeURIComponent` refuses bytes that are not UTF-8. Splitting puts each escape at an odd index.
  const pieces = data.split(/%([\da-f]{2})/i);
  return Buffer.concat(pieces.map((piece, index) => Buffer.from(piece, index % 2 ? 'hex' : 'utf8')));
}
