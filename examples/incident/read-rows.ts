import { parse } from 'csv-parse/sync';
import { readTime } from './read-time.js';

/** The names that each field goes by, best first, without case or punctuation. Add your own here. */
const NAMES = {
  time: 'timestamp time ts datetime eventtime logtime timegenerated createdat timeunixnano asctime timelocal timeiso8601 starttime t date',
  date: 'date day',
  service:
    'service servicename resourceservicename svc app appname application kuberneteslabelsapp podname pod ' +
    'kubernetespodname component container containername source name host hostname',
  level: 'level loglevel severity severitytext levelname lvl l status',
  message: 'message msg log body text line logmessage content event description m mt',
  error: 'errormessage errmessage error err exception',
  status:
    'statuscode httpstatus httpstatuscode resstatuscode responsecode responsestatus responsestatuscode ' +
    'httpresponsestatuscode httprequeststatus scstatus elbstatuscode downstreamstatus resultcode status',
  method: 'method httpmethod requestmethod reqmethod csmethod',
  path: 'path url uri requesturi requestpath requesturl requrl csuristem endpoint route request',
  trace: 'traceid trace requestid reqid correlationid',
  span: 'spanid span',
  ms: 'durationms latencyms elapsedms responsetime',
};
type Field = keyof typeof NAMES;
const FIELDS = Object.entries(NAMES).map(([field, names]) => [field as Field, names.split(' ')] as const);

/**
 * One entry of a log, still as text. `guess` is a word that is set off as a service's name often is, and
 * `firstWord` is a bare one after the level, which may as well begin the message.
 */
export type Row = Partial<Record<Field | 'guess' | 'firstWord', string>> & { line: number; broken?: true };

export const LEVEL = /\b(TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERR(?:OR)?|SEVERE|CRIT(?:ICAL)?|FATAL|PANIC)\b/;

/** Splits CSV, JSON, JSON lines or plain text into rows. The content decides which, not the file's name. */
export function readRows(saved: string): Row[] {
  const text = saved
    .replace(/^\uFEFF/, '')
    .replace(/\r\r?\n|\r/g, '\n')
    .replace(/^```\w*$/gm, '');
  const list = findList(parseJson(text));
  if (list) return list.map((entry, index) => toRow(flatten(entry), index + 1));
  const lines = text.split('\n');
  return readTable(lines) ?? lines.flatMap((line, index) => (line.trim() ? readLine(line, index + 1) : []));
}

/** An API's export wraps its list in an object. An entry that only holds a list has a time of its own. */
function findList(whole: object | undefined): unknown[] | undefined {
  if (!whole || Array.isArray(whole)) return whole;
  return toRow(flatten(whole), 1).time ? undefined : Object.values(whole).find(Array.isArray);
}

function readTable(lines: string[]): Row[] | undefined {
  for (const [above, line] of lines.slice(0, 30).entries()) {
    if (/^\s*\{/.test(line) || readTime(line)) continue;
    for (const delimiter of ['\t', ';', ',', '|']) {
      const header = line.split(delimiter).map(simplify);
      const known = toRow(
        header.map((name) => [name, name] as const),
        0,
      );
      if (!known.time || !(known.message || known.level || known.service || known.status || known.path))
        continue;
      if (!known.message && !known.status)
        throw new Error(`line ${above + 1} has no column named "message", "msg", "log" or "status".`);

      let next = above + 2;
      const rows: Row[] = [];
      parse(lines.slice(above + 1).join('\n'), {
        delimiter,
        relax_quotes: true,
        relax_column_count: true,
        ltrim: delimiter !== '\t',
        on_record(cells, { lines: end }) {
          // A last column that nobody quoted has been split at its own commas.
          if (header.at(-1) === known.message) cells.push(cells.splice(header.length - 1).join(delimiter));
          const row = toRow(
            header.map((name, index) => [name, cells[index] ?? ''] as const),
            next,
          );
          if ((row.time || row.message) && simplify(row.time ?? '') !== known.time) rows.push(row);
          next = above + end + 2;
          return null;
        },
      });
      return rows;
    }
  }
  return undefined;
}

function readLine(raw: string, line: number): Row {
  const text = raw.trim();
  const entry = parseJson(text.replace(/,$/, ''));
  if (entry) return toRow(flatten(entry), line);
  if (raw.startsWith('{"')) return { line, message: text, broken: true };

  const [, compose, body = ''] = /^(?:([a-z][\w.-]*?)(?:[-_]\d+)? +\| )?(.*)/is.exec(text) ?? [];
  const inner = compose && parseJson(body);
  if (inner) return { service: compose, ...toRow(flatten(inner), line) };
  const { service, ...pairs } = readPairs(body, line);
  const named = /(?:^|\s)(?:service|service[._]name|svc|app)=/i.test(body) ? service : compose;
  if (pairs.time && pairs.message) return { ...pairs, service: named ?? service };

  const time = readTime(body)?.text;
  // An indented line or a line with no time goes on from the one before, as a stack trace does.
  if (!time || /^\s+at /.test(raw)) return { line, message: text };
  const message = body
    .replace(`[${time}]`, time)
    .replace(time, '')
    .replace(/^[\s,;|-]+/, '');
  const firstWord = FIRST_WORD.exec(message)?.[1];
  return { ...pairs, time, message, service: named, guess: guessService(message), firstWord };
}

/** The `key=value` pairs in a message, outside its URLs, and ids written as `TraceID: 4bf9`. */
export function readPairs(text: string, line: number): Row {
  const pairs = text
    .slice(0, 2000)
    .matchAll(/(?<![\w.?&/])([\w.]+)(?:=|(?<=id): ?)(?:"((?:[^"\\]|\\.)*)"|([^\s,\]]+))/gi);
  return toRow(
    [...pairs].map(([, key = '', quoted, bare = '']) => [simplify(key), quoted ?? bare] as const),
    line,
  );
}

const ANY_LEVEL = String.raw`\[?${LEVEL.source.replace('(', '(?:')} *\]?:?`;
const WORD = String.raw`([a-z][\w.-]*)`;
const PLACES = [
  String.raw`^\S+ ${WORD}\[\d+\]:`, // host api[12]:
  String.raw`^(?!${ANY_LEVEL})\[?${WORD}\]?[\s:|,;-]+${ANY_LEVEL}`, // api ERROR
  String.raw`^(?:${ANY_LEVEL}[\s|-]*)?\[(?!${ANY_LEVEL})${WORD}\]`, // ERROR [api]
  String.raw`^(?:${ANY_LEVEL}[\s|-]+)?(?!${ANY_LEVEL})${WORD}(?::\s| [-|] |\t| {2})`, // ERROR api:
  String.raw`^${ANY_LEVEL}\s+([a-z]\w*-[\w-]+) `, // ERROR order-api
  `^${ANY_LEVEL}[,;]${WORD}[,;]`, // ERROR,api,
].map((place) => new RegExp(place, 'i'));
const FIRST_WORD = new RegExp(String.raw`^${ANY_LEVEL}\s+${WORD} `);

function guessService(message: string): string | undefined {
  const word = PLACES.map((place) => place.exec(message)?.[1]).find(Boolean);
  return word && !/^(?:main|gin|https?|h2)$|thread|exec-\d/i.test(word) ? word : undefined;
}

function toRow(entries: (readonly [string, string])[], line: number): Row {
  const values = new Map(entries.filter(([, value]) => value.trim()).reverse());
  const row: Row = { line };
  for (const [field, names] of FIELDS) {
    const name = names.find((candidate) => values.has(candidate));
    if (name) row[field] = values.get(name)?.trim();
  }
  return row;
}

function flatten(value: unknown, key = ''): [string, string][] {
  if (typeof value !== 'object') return [[simplify(key), String(value)]];
  return Object.entries(value ?? {}).flatMap(([name, inner]) => flatten(inner, key + name));
}

function simplify(name: string): string {
  return name.toLowerCase().replace(/\((?:utc|gmt)\)|[^a-z\d]/g, '');
}

export function parseJson(text: string): object | undefined {
  if (!/^\s*(?:\{|\[\s*\{)/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
