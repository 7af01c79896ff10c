import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { teamOf } from '../teams.js';
import { replayJournal } from './replay-journal.js';

const goldens = gunzipSync(readFileSync(new URL('fixtures/format-1/goldens.jsonl.gz', import.meta.url)))
  .toString()
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** An event as a store keeps it, without `seq` and without the fields that were added after format 1. */
function toReleasedFields(event) {
  const { seq: _, ...copy } = JSON.parse(JSON.stringify(event));
  for (const result of copy.outcome?.results ?? [copy.result ?? {}]) delete result.actions;
  for (const question of copy.outcome?.questions ?? [copy.question ?? {}]) {
    delete question.kind;
    delete question.schema;
  }
  return copy;
}

/** An invalid event from the app is refused before it becomes an entry. An answer that fails its schema is not. */
const comesFromAnEntry = ({ type, error }) => type !== 'input.refused' || error.code === 'invalid-answer';

describe('a journal of format 1 replays to the events that were stored with it', () => {
  test.for(goldens.map((golden) => [golden.name, golden]))('%s', ([, { entries, events }]) => {
    expect(replayJournal(structuredClone(entries)).map(toReleasedFields)).toStrictEqual(
      events.filter(comesFromAnEntry).map(({ seq: _, ...event }) => event),
    );
  });
});

/** A store with a golden's first commits, as a crash after them would leave it. */
async function storeCutAfter({ entries, events, commits }, count: number) {
  const kept = commits.slice(0, count);
  const total = (field: string) => kept.reduce((sum, commit) => sum + commit[field], 0);
  const past = { entries: entries.slice(0, total('entries')), events: events.slice(0, total('events')) };
  const { runId, scope, team } = entries[0].terms;
  const run = { runId, scope, team: team.name, title: '', createdAt: entries[0].at };
  const store = memoryStore();
  const status = kept.findLast((commit) => commit.status).status;
  await store.journal.release(await store.journal.create(run, structuredClone({ ...past, status })));
  return { store, run, past };
}

/** A team with the specialists and nested teams that a golden names. Each function returns at once. */
function standInTeam(events, { planned = [], ...options }, path: string[] = []) {
  const eventsAt = (at: string[], type: string) =>
    events.filter((event) => event.type === type && event.path.join('/') === at.join('/'));
  const members = eventsAt(path, 'digest.accepted').map(({ id, digest }) => {
    const isTeam = eventsAt([...path, id], 'phase.changed').length > 0;
    return [digest.handoff.to, isTeam ? standInTeam(events, {}, [...path, id]) : () => 'resumed'];
  });
  const unaccepted = planned.map(({ digest }) => [digest.handoff.to, () => 'resumed']);
  return teamOf(Object.fromEntries([...unaccepted, ...members]), {
    digest: () => ({ answer: 'resumed' }),
    ...options,
  });
}

/** Goes on from the time of a journal's last entry, so that no timeout or time budget has passed since. */
function clockFrom(start: number) {
  const offset = start - Date.now();
  return {
    now: () => Date.now() + offset,
    setTimer(ms: number, fire: () => void) {
      const timer = setTimeout(fire, Math.min(ms, 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
  };
}

async function expectToResume(golden, count: number) {
  const { store, run, past } = await storeCutAfter(golden, count);
  const planned = past.entries.flatMap(
    ({ job, value }) => (job?.startsWith('/digest') && value?.plan?.digests) || [],
  );
  const outcome = await standInTeam(golden.events, { name: run.team, store, planned }).resume(run.runId, {
    scope: run.scope || undefined,
    clock: clockFrom(past.entries.at(-1).at),
  });

  const where = `cut after commit ${count}`;
  const events = await store.journal.readEvents(run);
  expect(events.slice(0, past.events.length), where).toStrictEqual(past.events);
  expect(events[past.events.length], where).toMatchObject({ type: 'run.resumed' });
  expect(events.at(-1), where).toMatchObject({ type: 'run.finished', outcome: { status: outcome.status } });
  expect(outcome.reason?.code ?? '', where).not.toMatch(/journal-mismatch|not-accepted|stalled/);
}

describe('a journal of format 1 that a crash cut short resumes to an outcome', () => {
  test.for(goldens.map((golden) => [golden.name, golden]))('%s', async ([name, golden]) => {
    // The paths are many and alike, so only the real runs are cut after every commit.
    const cuts = [...golden.commits.keys()].slice(1);
    const chosen = name.startsWith('run:') ? cuts : cuts.filter((count) => (cuts.length - count) % 4 === 1);
    await Promise.all(chosen.map((count) => expectToResume(golden, count)));
  });
});
