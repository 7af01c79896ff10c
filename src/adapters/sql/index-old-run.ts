import type { NewRun } from '../../runtime/store/store.js';
import { wordTokens } from './recall-index.js';
import { toKey } from './to-key.js';

interface FirstEntry {
  config?: { task?: { ticket?: unknown } };
  /** The name of `config` in journal format 1. */
  terms?: FirstEntry['config'];
}

/**
 * What store format 2 indexes of a run that format 1 stored, from its `run` column and its first entries.
 * A damaged run must not keep the whole store from opening, so it is indexed as far as it can be read.
 */
export function indexOldRun(run: string, entries: string | null): { team: string; tokens: number[] } {
  const { team = '', title = '' } = parseOrSkip<NewRun>(run) ?? {};
  const start = parseOrSkip<FirstEntry[]>(entries ?? '[]')?.[0];
  const ticket = (start?.config ?? start?.terms)?.task?.ticket;
  return { team: toKey(team), tokens: wordTokens(typeof ticket === 'string' ? ticket : title) };
}

function parseOrSkip<Value>(json: string): Value | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
