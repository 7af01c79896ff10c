import { LEVEL, type Row } from './read-rows.js';

export type Level = 'info' | 'warn' | 'error' | 'fatal';

const KLOG_LEVELS: Record<string, string> = { I: 'INFO', W: 'WARN', E: 'ERROR', F: 'FATAL' };
const PINO_LEVELS: Record<string, string> = { 20: 'DEBUG', 30: 'INFO', 40: 'WARN', 50: 'ERROR', 60: 'FATAL' };

const METHOD = '(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)';
const STATUS = String.raw`([1-5]\d\d)`;
/** Where access logs write the status of a request. Add your own here. */
const STATUS_PLACES = [
  String.raw`HTTP/[\d.]+"? ${STATUS}\b`, // Apache, nginx, Envoy
  String.raw` ${STATUS} (?:\d{3}|-) \d+ \d+ "${METHOD} `, // AWS load balancers
  String.raw`/\+?\d+ ${STATUS} \+?\d+ .*"${METHOD} `, // HAProxy
  String.raw`\b${METHOD} /.* ${STATUS} \d+ \d+ \d+$`, // IIS
  String.raw`\b${METHOD} \S+ (?:[-=>|:]+ )?${STATUS}\b(?! ?ms)`, // GET /cart 503
  String.raw`(?:^| )${STATUS} (?:\|.*\| )?${METHOD} `, // 503 GET /cart, Gin
].map((place) => new RegExp(place));

/** The message without the paths and queries of its URLs, since a client chooses those words. Hosts stay. */
export function withoutPaths(message: string): string {
  return message.replace(/(:\/\/[^\s/"]*|^|[\s"'=(])\/[^\s"]*/g, '$1');
}

/** A stated level or an HTTP status decides. Only without both do words such as "failed" count. */
export function readLevel(row: Pick<Row, 'level' | 'status'>, message: string): Level {
  const stated = Number.parseFloat(row.status?.normalize('NFKC') ?? '');
  const status =
    /^[1-5]\d\d$/.exec(String(stated))?.[0] ??
    STATUS_PLACES.map((place) => place.exec(message)?.[1]).find(Boolean);
  // The quoted parts of an access log's line are the client's words too.
  const text = withoutPaths(status ? message.replace(/"[^"]*"/g, '') : message);
  const field = PINO_LEVELS[row.level ?? ''] ?? row.level?.toUpperCase() ?? '';
  const opening = text.split(' ', 2).join(' ').toUpperCase();
  const word =
    [field, text.slice(0, 80), opening].map((place) => LEVEL.exec(place)?.[1]).find(Boolean) ??
    KLOG_LEVELS[/^([IWEF])\d{4} /.exec(text)?.[1] ?? ''];

  if (/^(?:FATAL|PANIC|CRIT)/.test(word ?? '')) return 'fatal';
  if (/^(?:ERR|SEVERE)/.test(word ?? '') || status?.startsWith('5')) return 'error';
  if (word) return word.startsWith('WARN') ? 'warn' : 'info';
  if (status) return status.startsWith('4') ? 'warn' : 'info';
  return /exception|\b(?:error|failed|refused|timed out|out of memory)\b/i.test(text) ? 'error' : 'info';
}
