// The job that every contender does. Tickets and digests are written before the clock starts, as a user and a
// model would have written them, and no two runs share one.
import assert from 'node:assert/strict';
import type { Digest, Signal } from '#signalbox';
import { writeDigest, writeTicket } from './write-texts.ts';

export interface Finding {
  by: string;
  deliverable: string;
}

export interface Report {
  findings: Finding[];
  signals: number;
}

/** The user's side of a team. Contenders differ only in what runs these functions. */
export interface Work {
  names: string[];
  digest(ticket: string): Promise<Digest[]>;
  execute(digest: Digest, send: (signal: Signal) => void): Promise<Finding>;
  synthesize(findings: Finding[], signals: readonly unknown[]): Promise<Report>;
}

/** SQLite's pragmas, as a connection reports them. */
export interface Durability {
  journalMode: string;
  synchronous: number;
}

export interface Contender {
  run(ticket: string): Promise<Report>;
  /** Empties a store that has no bound of its own. It is called off the clock. */
  tidy?(): Promise<void>;
  durability?(): Durability | Promise<Durability>;
}

const SIGNALS_EACH = 3;
const idOf = (ticket: string) => ticket.slice(0, ticket.indexOf(':'));
let tickets = 0;

/** With `hold`, each specialist awaits it after sending its signals, which keeps the run alive. */
export function createJob(size: number, hold?: () => Promise<void>) {
  const names = Array.from({ length: size }, (_, n) => `specialist-${n + 1}`);
  const plans = new Map<string, Digest[]>();

  const work: Work = {
    names,
    digest: async (ticket) => plans.get(idOf(ticket)) ?? [],
    async execute({ handoff }, send) {
      send({ type: 'signal.attention', to: 'coordinator', summary: `${handoff.to} found a stale index` });
      send({ type: 'signal.confidence', level: 'high', summary: 'The fault was reproduced twice' });
      send({ type: 'signal.handoff', summary: 'The list of affected queries is ready' });
      if (hold) await hold();
      return { by: handoff.to, deliverable: handoff.deliverable };
    },
    synthesize: async (findings, signals) => ({ findings, signals: signals.length }),
  };

  function nextTicket(): string {
    const { ticket, plan } = asReceived({
      ticket: writeTicket(++tickets),
      plan: names.map((name) => writeDigest(name)),
    });
    plans.set(idOf(ticket), plan);
    return ticket;
  }

  function check(ticket: string, report: Report): void {
    const plan = plans.get(idOf(ticket)) ?? [];
    plans.delete(idOf(ticket));
    assert.equal(report.signals, size * SIGNALS_EACH);
    assert.deepEqual(
      report.findings.map(({ by, deliverable }) => `${by} ${deliverable}`).sort(),
      plan.map(({ handoff }) => `${handoff.to} ${handoff.deliverable}`).sort(),
    );
  }

  return { work, nextTicket, check };
}

/** Text from a network is flat. Joined text is not, and whoever read it first would pay to flatten it. */
const asReceived = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));
