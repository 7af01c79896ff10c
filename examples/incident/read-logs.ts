import { stripVTControlCharacters } from 'node:util';
import { type Level, readLevel, withoutPaths } from './read-level.js';
import { parseJson, type Row, readPairs, readRows } from './read-rows.js';
import { readTime, type Stamp } from './read-time.js';

/** One entry of a log, whatever format it came in. */
export interface Entry {
  time: number;
  service: string;
  level: Level;
  message: string;
  /** `file:line`. */
  source: string;
  trace?: string;
  span?: string;
  /** A duration that the entry itself states. */
  ms?: number;
}

/** Every entry in order of time, and what was skipped or assumed on the way. */
export interface Logs {
  entries: Entry[];
  notes: string[];
}

type Stamped = { entry: Omit<Entry, 'time'>; stamp: Stamp };

/** Reads texts by file name. Throws, naming the place, where a guess could change the order of events. */
export function readLogs(files: Record<string, string>): Logs {
  const notes: string[] = [];
  const oneStream = new Set(Object.keys(files).map(serviceOfFile)).size === 1;
  const found = Object.entries(files).flatMap(([file, text]) => {
    try {
      return readFile(file, text, oneStream, notes);
    } catch (error) {
      notes.push(`${file} was not read: ${(error as Error).message}`);
      return [];
    }
  });
  if (found.length === 0) throw new Error(`No log entries were found. ${notes.slice(0, 5).join(' ')}`.trim());

  const order = chooseDateOrder(found, notes);
  const lacking = found.find(({ stamp }) => stamp.lacks);
  const other = lacking && found.find(({ stamp }) => stamp.lacks !== lacking.stamp.lacks);
  if (other) {
    const odd = [lacking, other].find(({ stamp }) => stamp.lacks === 'date') ?? lacking;
    const problem = `${odd.entry.source}: "${odd.stamp.text}" has no ${odd.stamp.lacks}, unlike other entries.`;
    if (odd.stamp.lacks === 'date') throw new Error(`${problem} Add dates, or leave that file out.`);
    notes.push(`${problem} Such times were read as UTC${odd.stamp.lacks === 'year' ? ', this year' : ''}.`);
  }
  const spellings = new Map<string, string>();
  const entries = found.map(({ entry, stamp }) => {
    const key = entry.service.normalize('NFKC').toLowerCase().replace(/\.$/, '');
    if (!spellings.has(key)) spellings.set(key, entry.service);
    return { ...entry, service: spellings.get(key) ?? key, time: stamp[order] };
  });
  return { entries: entries.sort((a, b) => a.time - b.time), notes };
}

function readFile(file: string, text: string, oneStream: boolean, notes: string[]): Stamped[] {
  const rows = readRows(stripVTControlCharacters(text).replaceAll('\0', ''));
  const guess = oneStream ? chooseGuess(rows, file, notes) : undefined;
  const found: Stamped[] = [];
  const skipped: Row[] = [];
  for (const row of rows) {
    const stamp = readTime(row.date && row.date !== row.time ? `${row.date} ${row.time}` : (row.time ?? ''));
    const last = found.at(-1)?.entry;
    if (stamp) {
      const service = row.service ?? guess?.(row) ?? serviceOfFile(file);
      found.push({ stamp, entry: toEntry(row, service, file) });
    } else if (!last || row.broken || row.time || row.service || row.level) skipped.push(row);
    else if (last.message.length < 500) last.message += ` ${row.message ?? ''}`;
  }
  const [first] = skipped;
  const example = first && `line ${first.line}, "${(first.time ?? first.message ?? '').slice(0, 60)}"`;
  if (found.length === 0) {
    throw new Error(
      first ? `no entry has a time like 2024-05-17 09:30:00 (see ${example}).` : 'it is empty.',
    );
  }
  if (found.every(({ entry }) => !entry.message))
    notes.push(`${file} has no field named "message" or "msg".`);
  if (first)
    notes.push(
      `${file}: skipped ${skipped.length} line(s) that are cut off or have no readable time, such as ${example}.`,
    );
  return found;
}

/** One log of many services must name them in its lines. Bare words count if they recur, in calm and trouble. */
function chooseGuess(rows: Row[], file: string, notes: string[]) {
  const timed = rows.filter((row) => row.time && !row.service);
  const wordOf = (row: Row) => row.guess ?? row.firstWord;
  const failing = (row: Row) => /^(?:error|fatal)$/.test(readLevel(row, row.message?.slice(0, 2000) ?? ''));
  if (timed.some((row) => !row.guess && row.firstWord)) {
    const calm = new Set(timed.filter((row) => !failing(row)).flatMap((row) => wordOf(row) ?? []));
    const mostly = (some: Row[]) =>
      some.filter((row) => calm.has(wordOf(row) ?? '')).length > 0.7 * some.length;
    if (calm.size > 1 && calm.size <= timed.length / 3 && mostly(timed) && mostly(timed.filter(failing))) {
      notes.push(`${file}: the word after the level was read as the service, such as ${[...calm][0]}.`);
      return wordOf;
    }
  }
  return timed.filter((row) => row.guess).length > timed.length / 2 ? (row: Row) => row.guess : undefined;
}

function toEntry(row: Row, service: string, file: string): Stamped['entry'] {
  // Docker wraps what a program printed in JSON of its own, and the program may have printed JSON too.
  const [wrapped] = row.message && parseJson(row.message) ? readRows(row.message) : [];
  if (wrapped?.message) return toEntry({ ...wrapped, ...row, message: wrapped.message }, service, file);

  const text = [row.message, row.error]
    .filter((part) => part && !row.message?.includes(`=${part}`))
    .join(': ');
  // A row of an access log has no message, so its request stands in for one.
  const request = [row.method, row.path, row.status].filter(Boolean).join(' ');
  const message = stripVTControlCharacters(text || row.message || request)
    .slice(0, 2000)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const { trace, span, ms, status } = { ...readPairs(message, row.line), ...row };
  const stated = /\b(\d+(?:\.\d+)?) ?(ms|s)\b/.exec(withoutPaths(message));
  const id = (value?: string) => (value && /[^0-]/.test(value) ? value : undefined);
  return {
    // A Kubernetes pod is its deployment's name and two generated suffixes.
    service: service
      .replace(/-[b-df-hj-np-tv-z\d]{6,10}-[b-df-hj-np-tv-z\d]{5}$/, '')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .slice(0, 60),
    level: readLevel({ level: row.level, status }, message),
    message,
    source: `${file}:${row.line}`,
    trace: id(trace),
    span: id(span),
    ms: ms ? Number.parseFloat(ms) : stated ? Number(stated[1]) * (stated[2] === 's' ? 1000 : 1) : undefined,
  };
}

/** `api.log.1.gz` and `api/stdout.log` are both `api`. */
function serviceOfFile(file: string): string {
  const parts = file
    .replace(/(?:[._-]\d{4}-?\d\d-?\d\d|\.(?:\d+|gz|log|txt|out|err|csv|tsv|(?:nd)?jsonl?))+$/i, '')
    .split('/');
  return (
    parts.findLast((part) => !/^(?:\d*|app|logs?|current|access|error|(?:std)?(?:out|err))$/i.test(part)) ??
    parts.join('/')
  );
}

function chooseDateOrder(found: Stamped[], notes: string[]): 'dayFirst' | 'monthFirst' {
  const doubtful = found.find(({ stamp }) => stamp.dayFirst !== stamp.monthFirst);
  if (!doubtful) return 'dayFirst';
  const orders = (['dayFirst', 'monthFirst'] as const).filter((order) =>
    found.every(({ stamp }) => !Number.isNaN(stamp[order])),
  );
  if (orders[0] && orders.length === 1) return orders[0];

  const problem = `${doubtful.entry.source}: "${doubtful.stamp.text}" may have the day or the month first.`;
  const shifts = new Set(found.map(({ stamp }) => Math.round((stamp.dayFirst - stamp.monthFirst) / 1000)));
  if (orders.length === 0 || shifts.size > 1) throw new Error(`${problem} Save the dates as YYYY-MM-DD.`);
  notes.push(`${problem} All entries are of that one day, so the ranking is the same either way.`);
  return 'dayFirst';
}
