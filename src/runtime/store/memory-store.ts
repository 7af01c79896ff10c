import type { RunEvent } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import { SignalboxError } from '../../values/error.js';
import { clone } from '../../values/json.js';
import { memoryKnowledge } from './memory-knowledge.js';
import { runNotFound } from './read-journal.js';
import { threadBusy } from './read-thread.js';
import { searchWords } from './search-words.js';
import type {
  Batch,
  CommandRepository,
  Journal,
  JournalEntry,
  Lease,
  ListedRun,
  RunFilter,
  RunSummary,
  Store,
  StoredCommand,
} from './store.js';

const MAX_ENDED_RUNS = 100;
const EXACT_FIELDS = ['scope', 'runId', 'team', 'thread', 'status'] as const;

interface Log {
  summary: RunSummary;
  entries: JournalEntry[];
  events: RunEvent[];
  token: string | undefined;
  /** The last position that the current lease wrote. */
  position: number;
  ticket: string;
  /** The words of the ticket, from the first search that needs them. */
  words?: Set<string>;
}

type Target = { scope: string; runId?: string };
type ListPosition = NonNullable<RunFilter['after']>;

const hasEnded = ({ status }: RunSummary) => status !== 'running' && status !== 'waiting';
const nameOf = ({ scope, runId }: RunKey) => `${scope.length}:${scope}${runId}`;
const covers = (target: Target, run: RunKey) =>
  run.scope === target.scope && (target.runId ?? run.runId) === run.runId;

/** Keeps the last 100 ended runs with their knowledge, and never drops one that is running or waiting. */
export function memoryStore(): Store {
  const knowledge = memoryKnowledge();
  const logs = new Map<string, Log>();
  const commands = new Map<string, StoredCommand>();
  const dropCommands = () => {
    for (const [key, command] of commands) if (!logs.has(nameOf(command))) commands.delete(key);
  };
  return {
    journal: memoryJournal(logs, dropCommands, knowledge.delete),
    knowledge,
    commands: memoryCommands(logs, commands),
  };
}

function memoryJournal(
  logs: Map<string, Log>,
  dropCommands: () => void,
  onDrop: (run: RunKey) => void,
): Journal {
  const ended = new Map<string, RunKey>();
  let leases = 0;

  const locked = ({ runId }: RunKey, why: string) =>
    new SignalboxError('run-locked', `The run "${runId}" ${why}.`);

  const lease = (log: Log, token = String(++leases)): Lease => {
    log.token = token;
    return { runId: log.summary.runId, scope: log.summary.scope, token };
  };

  const write = (log: Log, { entries, events, status, position }: Batch) => {
    if (position !== undefined) {
      if (position <= log.position) return;
      if (entries.length + events.length > 0) log.position = position;
    }
    for (const entry of entries) log.entries.push(entry);
    for (const event of events) log.events.push(event);
    log.summary.updatedAt = events.at(-1)?.at ?? log.summary.updatedAt;
    if (!status) return;
    log.summary.status = status;
    if (hasEnded(log.summary)) ended.set(nameOf(log.summary), log.summary);
    else ended.delete(nameOf(log.summary));
    for (const [oldest, run] of ended) {
      if (ended.size <= MAX_ENDED_RUNS) break;
      ended.delete(oldest);
      logs.delete(oldest);
      dropCommands();
      onDrop(run);
    }
  };

  return {
    idempotent: true,
    async create({ ticket, ...run }, first, token) {
      const existing = logs.get(nameOf(run));
      if (token !== undefined && existing?.token === token) return lease(existing, token);
      if (existing)
        throw new SignalboxError('run-exists', `A run with the id "${run.runId}" exists already.`);
      const { scope, team, thread } = run;
      if (
        thread !== undefined &&
        search(logs, { scope, team, thread, status: 'running', limit: 1 }).length > 0
      )
        throw threadBusy(run);
      const log: Log = {
        summary: { ...run, status: 'running', updatedAt: run.createdAt },
        entries: [],
        events: [],
        token: undefined,
        position: -1,
        ticket: ticket ?? run.title,
      };
      logs.set(nameOf(run), log);
      write(log, first);
      return lease(log, token);
    },
    async acquire(run) {
      const log = logs.get(nameOf(run));
      if (!log) throw runNotFound(run);
      if (log.token) throw locked(run, 'is being driven already');
      log.position = -1;
      return lease(log);
    },
    async append(held, batch) {
      const log = logs.get(nameOf(held));
      if (log?.token !== held.token) throw locked(held, 'is no longer held by this lease');
      if (batch.refuseRepeat && (batch.position ?? Infinity) <= log.position)
        throw locked(held, 'already has a batch at this position');
      write(log, batch);
    },
    async release(held) {
      const log = logs.get(nameOf(held));
      if (log?.token === held.token) log.token = undefined;
    },
    find: async (run) => clone(logs.get(nameOf(run))?.summary),
    async list({ scope, limit } = {}) {
      const summaries = [...logs.values()]
        .map((log) => log.summary)
        .filter((run) => (scope ?? run.scope) === run.scope);
      return clone(
        summaries
          .reverse()
          .sort((a, b) => b.createdAt - a.createdAt)
          .slice(0, limit),
      );
    },
    search: async (filter) => clone(search(logs, filter)),
    poll: async (cursors) =>
      cursors.flatMap(({ scope, runId, afterSeq }) => {
        const log = logs.get(nameOf({ scope, runId }));
        if (!log) return [];
        const events = log.events.slice(log.events.findLastIndex(({ seq }) => seq <= afterSeq) + 1);
        return { scope, runId, status: log.summary.status, events: clone(events) };
      }),
    readEntries: async (run) => clone(logs.get(nameOf(run))?.entries ?? []),
    readEvents: async (run, afterSeq = -1) =>
      clone(logs.get(nameOf(run))?.events.filter(({ seq }) => seq > afterSeq) ?? []),
    async delete(target) {
      const doomed = [...logs].filter(([, log]) => covers(target, log.summary));
      const busy = doomed.find(([, log]) => log.token);
      if (busy) throw locked(busy[1].summary, 'is being driven, and cannot be deleted until it stops');
      for (const [name] of doomed) {
        logs.delete(name);
        ended.delete(name);
      }
      dropCommands();
    },
  };
}

function search(logs: Map<string, Log>, filter: RunFilter): ListedRun[] {
  const { scope, runId, text = '', endedBefore, after } = filter;
  const words = [...searchWords(text)];
  const isOneRun = scope !== undefined && runId !== undefined;
  const found: ListedRun[] = [];
  for (const log of isOneRun ? [logs.get(nameOf({ scope, runId }))] : logs.values()) {
    if (!log) continue;
    const run = log.summary;
    const stalled = run.status === 'running' && !log.token;
    if (EXACT_FIELDS.some((field) => (filter[field] ?? run[field]) !== run[field])) continue;
    if ((filter.stalled ?? stalled) !== stalled || (after && compareRuns(run, after) <= 0)) continue;
    if (endedBefore !== undefined && !(hasEnded(run) && run.updatedAt < endedBefore)) continue;
    if (words.length > 0) log.words ??= searchWords(log.ticket);
    if (words.every((word) => log.words?.has(word))) found.push({ ...run, stalled });
  }
  return found.sort(compareRuns).slice(0, filter.limit);
}

function compareRuns(a: ListPosition, b: ListPosition): number {
  const compare = (field: keyof RunKey) => Number(a[field] > b[field]) - Number(a[field] < b[field]);
  return b.createdAt - a.createdAt || compare('scope') || compare('runId');
}

function memoryCommands(logs: Map<string, Log>, commands: Map<string, StoredCommand>): CommandRepository {
  const keyOf = ({ scope, runId }: RunKey, id: string) => JSON.stringify([scope, runId, id]);
  return {
    async add({ scope, runId, id, command }) {
      const run = { scope, runId };
      if (!logs.has(nameOf(run))) throw runNotFound(run);
      if (!commands.has(keyOf(run, id)))
        commands.set(keyOf(run, id), { ...run, id, command: clone(command) });
    },
    async list(filter) {
      const byRun = 'runs' in filter;
      const wanted = new Set<string | undefined>(byRun ? filter.runs.map(nameOf) : filter.teams);
      const isWanted = (run: RunKey) => wanted.has(byRun ? nameOf(run) : logs.get(nameOf(run))?.summary.team);
      return clone([...commands.values()].filter(isWanted));
    },
    async remove(run, id) {
      commands.delete(keyOf(run, id));
    },
  };
}
