import type { RunEvent } from '../../machines/run-event.js';
import type {
  KnowledgeEntry,
  KnowledgeRepository,
  RunKey,
  StoredDigest,
  StoredEntry,
} from '../../recall/knowledge.js';
import { rankEntries } from '../../recall/rank-entries.js';
import { SignalboxError } from '../../values/error.js';
import { clone } from '../../values/json.js';
import { runNotFound } from './read-journal.js';
import type { Batch, Journal, JournalEntry, Lease, RunSummary, Store } from './store.js';

const MAX_ENDED_RUNS = 100;

interface Log {
  summary: RunSummary;
  entries: JournalEntry[];
  events: RunEvent[];
  token: string | undefined;
}

interface Learned extends RunKey {
  digests: StoredDigest[];
  entries: StoredEntry[];
}

type Target = { scope: string; runId?: string };

const nameOf = ({ scope, runId }: RunKey) => `${scope.length}:${scope}${runId}`;
const covers = (target: Target, run: RunKey) =>
  run.scope === target.scope && (target.runId ?? run.runId) === run.runId;

/** Keeps the last 100 ended runs with their knowledge, and never drops one that is running or waiting. */
export function memoryStore(): Store {
  const learned = new Map<string, Learned>();
  return { journal: memoryJournal((name) => learned.delete(name)), knowledge: memoryKnowledge(learned) };
}

function memoryJournal(onDrop: (name: string) => void): Journal {
  const logs = new Map<string, Log>();
  const ended = new Set<string>();
  let leases = 0;

  const locked = ({ runId }: RunKey, why: string) =>
    new SignalboxError('run-locked', `The run "${runId}" ${why}.`);

  const lease = (log: Log): Lease => {
    log.token = String(++leases);
    return { runId: log.summary.runId, scope: log.summary.scope, token: log.token };
  };

  const write = (log: Log, { entries, events, status }: Batch) => {
    for (const entry of entries) log.entries.push(entry);
    for (const event of events) log.events.push(event);
    log.summary.updatedAt = events.at(-1)?.at ?? log.summary.updatedAt;
    if (!status) return;
    log.summary.status = status;
    if (status === 'running' || status === 'waiting') ended.delete(nameOf(log.summary));
    else ended.add(nameOf(log.summary));
    for (const oldest of ended) {
      if (ended.size <= MAX_ENDED_RUNS) break;
      ended.delete(oldest);
      logs.delete(oldest);
      onDrop(oldest);
    }
  };

  return {
    async create(run, first) {
      if (logs.has(nameOf(run)))
        throw new SignalboxError('run-exists', `A run with the id "${run.runId}" exists already.`);
      const log: Log = {
        summary: { ...run, status: 'running', updatedAt: run.createdAt },
        entries: [],
        events: [],
        token: undefined,
      };
      logs.set(nameOf(run), log);
      write(log, first);
      return lease(log);
    },
    async acquire(run) {
      const log = logs.get(nameOf(run));
      if (!log) throw runNotFound(run);
      if (log.token) throw locked(run, 'is being driven already');
      return lease(log);
    },
    async append(held, batch) {
      const log = logs.get(nameOf(held));
      if (log?.token !== held.token) throw locked(held, 'is no longer held by this lease');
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
    },
  };
}

function memoryKnowledge(learned: Map<string, Learned>): KnowledgeRepository {
  const of = ({ runId, scope }: RunKey): Learned => {
    const run = learned.get(nameOf({ runId, scope })) ?? { runId, scope, digests: [], entries: [] };
    learned.set(nameOf(run), run);
    return run;
  };

  return {
    async saveDigests(run, digests) {
      of(run).digests = replaceByKey(of(run).digests, digests);
    },
    listDigests: async (run) => clone(learned.get(nameOf(run))?.digests ?? []),
    async saveEntries(run, entries) {
      of(run).entries = replaceByKey(of(run).entries, entries);
    },
    async recall({ scope, team, text, limit }) {
      const candidates: KnowledgeEntry[] = [];
      for (const run of learned.values()) {
        if (run.scope !== scope) continue;
        for (const stored of run.entries)
          if ((team ?? stored.team) === stored.team) candidates.push(stored.entry);
      }
      return clone(rankEntries(text, candidates, limit));
    },
    async delete(target) {
      for (const [name, run] of learned) if (covers(target, run)) learned.delete(name);
    },
  };
}

function replaceByKey<Item extends { key: string }>(old: Item[], added: Item[]): Item[] {
  return [...new Map([...old, ...added].map((item) => [item.key, item])).values()];
}
