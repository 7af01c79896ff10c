import { createTeam, specialist } from 'xstate-signalbox';
import { brief, innerTeamOf, lazy, teamOf } from '../teams.js';

export const RELEASE_TICKET =
  'Can release 4.2 ship today? It changes the invoices schema, and support reports slow checkout on staging.';

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const digestFor = (to, problemStatement, criterion, deliverable, inputs) => ({
  problemStatement,
  acceptanceCriteria: [criterion],
  recalledContext: '',
  decisions: [],
  handoff: { to, deliverable, inputs },
});

const migrations = brief('migrations');
const latency = digestFor(
  'latency',
  'Support reports slow checkout on staging. Compare p95 of POST /orders before and after commit 8c1f2e.',
  'The slowest span is named, with its p95 in both builds',
  'A table of spans by p95',
);
const notes = digestFor(
  'notes',
  'Can release 4.2 ship today? Draft the changelog for Zendesk.',
  'The changelog is drafted',
  'A changelog',
  ['migrations'],
);

/** A run with a little of everything: a lazy try, a thin digest, a deeper route, a nested team and a conflict. */
export function releaseTeam(options) {
  const work = (ms, tokens, signals, output) => async (toolkit) => {
    for (const signal of signals) {
      await pause(ms / (signals.length + 1));
      toolkit.send(signal);
    }
    await pause(ms / (signals.length + 1));
    toolkit.spend({ inputTokens: tokens, outputTokens: tokens / 10, cost: tokens / 250_000 });
    return output;
  };
  const lock = { type: 'signal.attention', to: 'latency', summary: 'Migration 0042 locks invoices for 40 s' };
  const dropped = {
    type: 'signal.conflict',
    summary: 'The plan calls legacy_total unused, but the ledger export reads it',
    evidence: ['jobs/ledger-export.sql:14 selects invoices.legacy_total'],
  };
  const handoff = {
    type: 'signal.handoff',
    summary: 'Two queries need a rewrite',
    output: ['ledger-export.sql'],
  };
  const hold = {
    type: 'signal.consensus',
    topic: 'ship',
    position: 'hold',
    summary: 'Checkout p95 has doubled',
  };
  const sure = { type: 'signal.confidence', level: 'high', summary: 'Checked against the replica' };
  const member = (execute) => specialist({ description: 'Does its part', execute });

  return createTeam({
    name: 'release-check',
    route: 'fast',
    specialists: {
      migrations: member(work(150, 5200, [lock, lock, dropped, handoff], { risky: ['0042'] })),
      latency: innerTeamOf({
        database: work(90, 3100, [sure], 'Lock waits on invoices'),
        gateway: work(130, 1800, [hold], 'No change'),
      }).asSpecialist({ description: 'Profiles a build' }),
      notes: member(work(60, 900, [hold], 'Hold 4.2 until the export is rewritten')),
    },
    coordinator: {
      async digest({ rejections, spend }) {
        await pause(40);
        spend({ inputTokens: 700, outputTokens: 200, cost: 0.004 });
        if (rejections.length === 0) return { delegate: [lazy('migrations', RELEASE_TICKET)] };
        return { route: 'standard', delegate: [migrations, latency, notes] };
      },
      arbitrate: () => pause(30).then(() => ({ decision: 'Keep legacy_total until 4.3' })),
      synthesize: () =>
        pause(40).then(() => ({ ship: false, because: 'Migration 0042 breaks the ledger export' })),
    },
    ...options,
  });
}

/** 32 specialists on the deep route, who send `each` signals apiece: 1,024 in all by default. */
export function crowdTeam({ each = 32, ...options } = {}) {
  const names = Array.from({ length: 32 }, (_, n) => `service-${n + 1}`);
  const member = (n) => async (toolkit) => {
    for (let sent = 0; sent < each; sent++) {
      await pause((n * 7 + sent * 3) % 11);
      const to = names[(n + 1 + (sent % 5)) % 32];
      toolkit.send({ type: 'signal.attention', to, summary: `Error burst ${sent % 30} seen upstream` });
    }
    toolkit.spend({ inputTokens: 400 + 90 * n, outputTokens: 60 });
    return n;
  };
  const members = Object.fromEntries(names.map((name, n) => [name, member(n)]));
  return teamOf(members, { name: 'incident', route: 'deep', concurrency: 32, ...options });
}

export const askingTeam = (options) =>
  teamOf(
    { deploy: ({ ask }) => ask('go', { text: 'Drop legacy_total in production?', data: { rows: 48_210 } }) },
    options,
  );

/** It waits once for a region. Then it ends partial: `ledger` fails in both rounds, and `scan` is redone under `notes`. */
export function troubledTeam(options) {
  const members = {
    scan({ ask, digest, send }) {
      if (digest.problemStatement.includes('again')) return 'Two queries';
      send({ type: 'signal.confidence', level: 'low', summary: 'The views were not read' });
      return ask('region', { text: 'Which region?' });
    },
    notes: () => 'Hold the release',
    ledger: { maxRetries: 1, execute: () => Promise.reject(new Error('The ledger is locked\nby job 7')) },
  };
  const plans = [
    [brief('scan'), brief('notes', { inputs: ['scan'] }), brief('ledger')],
    [brief('scan', { angle: 'Scan the views again.' }), brief('ledger', { angle: 'Try the replica.' })],
  ];
  const digest = ({ round }) => ({ delegate: plans[round - 1] });
  return teamOf(members, {
    digest,
    routes: { standard: { maxRounds: 2 } },
    maxRoute: 'standard',
    ...options,
  });
}
