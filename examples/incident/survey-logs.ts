import { withoutPaths } from './read-level.js';
import { type Entry, type Logs, readLogs } from './read-logs.js';

/** One service's part in one request. Where logs have no trace ids, each entry is a call of its own. */
export interface Call {
  first: Entry;
  entries: Entry[];
  /** The kinds of message in it. The first one tells what was asked of the service. */
  kinds: Set<string>;
  /** Whether another service had the request before this one. */
  nested: boolean;
  /** The longest pause that is this call's doing, or else the duration that it states. */
  ms?: number;
}

/** What is known of the logs as a whole, before any one service is examined. */
export interface Survey extends Logs {
  /** By service, in order of time. */
  calls: Map<string, Call[]>;
  traces: Map<string, Entry[]>;
  /** For an error that only passes on another service's failure, that service. */
  causes: Map<Entry, string>;
}

export const isError = (entry: Entry) => entry.level === 'error' || entry.level === 'fatal';

/** What stays the same when one statement logs twice: its place in the code, or else its first words. */
export function kindOf({ message, level }: Entry): string {
  const place = /\w(?:#|\.(?:go|java|js|ts|py|rb|rs|cs):)\d+/.exec(message.slice(0, 100));
  if (place)
    return (
      message
        .slice(0, place.index + place[0].length)
        .split(' ')
        .at(-1) ?? ''
    );
  const words = message
    .slice(0, 200)
    .split(/[\s[\]()]+/)
    .filter((word) => /^[^\d=@]+$/.test(word));
  return `${level} ${words.slice(0, 6).join(' ')}`;
}

export function groupBy<T>(items: Iterable<T>, key: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const name = key(item);
    if (name !== undefined) groups.get(name)?.push(item) ?? groups.set(name, [item]);
  }
  return groups;
}

let latest: { files: [string, string][]; survey: Survey } | undefined;

/** Every specialist is handed the same files, so the last survey is kept instead of being made 32 times. */
export function surveyLogs(attachments: Record<string, unknown>): Survey {
  const given = textsOf(attachments);
  const files = Object.entries(given);
  if (latest?.files.length !== files.length || latest.files.some(([name, text]) => given[name] !== text)) {
    const logs = readLogs(given);
    const traces = groupBy(logs.entries, (entry) => entry.trace);
    const untraced = logs.entries.filter((entry) => !entry.trace).map((entry) => [entry]);
    const all = [...traces.values(), ...untraced]
      .flatMap(toCalls)
      .sort((a, b) => a.first.time - b.first.time);
    const calls = groupBy(all, (call) => call.first.service);
    latest = {
      files,
      survey: { ...logs, traces, calls, causes: findCauses(logs.entries, traces, [...calls.keys()]) },
    };
  }
  return latest.survey;
}

/** An attachment is one text, or a folder of texts by path. Its name does not matter. */
function textsOf(attachments: Record<string, unknown>): Record<string, string> {
  const several = Object.keys(attachments).length > 1;
  const files = Object.entries(attachments).flatMap(([name, value]) => {
    if (typeof value === 'string') return [[name, value]];
    if (Array.isArray(value))
      return [
        [name, value.map((entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry))).join('\n')],
      ];
    return Object.entries(value ?? {}).map(([path, text]) => [
      several ? `${name}/${path}` : path,
      String(text),
    ]);
  });
  return Object.fromEntries(files);
}

function toCalls(trace: Entry[]): Call[] {
  const calls = new Map<string, Call>();
  let previous: { call: Call; time: number } | undefined;
  for (const entry of trace) {
    const key = `${entry.service} ${entry.span}`;
    const nested = entry.service !== trace[0]?.service;
    const call = calls.get(key) ?? { first: entry, entries: [], kinds: new Set(), nested };
    calls.set(key, call);
    call.entries.push(entry);
    call.kinds.add(kindOf(entry));
    if (previous) {
      // A pause between two calls is charged to the one that began later: its caller was only waiting.
      const callee = call.first.time >= previous.call.first.time ? call : previous.call;
      callee.ms = Math.max(callee.ms ?? 0, entry.time - previous.time);
    }
    previous = { call, time: entry.time };
  }
  for (const call of calls.values()) call.ms ??= call.entries.findLast((entry) => entry.ms !== undefined)?.ms;
  return [...calls.values()];
}

const ABOUT_A_CALL =
  /time.?out|timed out|refused|reset|unavailable|unreachable|upstream|connect|call|respon|return|request to|\b5\d\d\b/i;

function findCauses(entries: Entry[], traces: Map<string, Entry[]>, services: string[]): Map<Entry, string> {
  const names = new Set(services);
  const causes = new Map<Entry, string>();
  const firstErrors = new Map([...traces].map(([id, trace]) => [id, trace.find(isError)]));
  for (const entry of entries.filter(isError)) {
    const text = withoutPaths(entry.message);
    // "order" may be a mere word, unless the message is about a call. "order-api" can only be the service.
    const isName = (word: string) => names.has(word) && (/[-_]/.test(word) || ABOUT_A_CALL.test(text));
    const named = text.split(/[^\w-]+/).find((word) => word !== entry.service && isName(word));
    const first = firstErrors.get(entry.trace ?? '');
    const cause = first && first.service !== entry.service ? first.service : named;
    if (cause) causes.set(entry, cause);
  }
  return causes;
}
