import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import { openStore } from '../durability/open-store.js';
import { bundleRefundServer } from '../durability/refund-server.js';
import { refundTeam } from '../durability/refund-team.js';
import { startPostgres } from './postgres-server.js';

const RUNS = 300;
const PROCESSES = 3;
/** The runs start at random moments of this time, and the restarts go on until each process has had two. */
const STARTING_MS = 20_000;
const RESTARTS = 2 * PROCESSES;
const SEED = Number(process.env.SEED ?? 42);

const postgres = await startPostgres();
afterAll(() => postgres.stop());
const startServer = bundleRefundServer();

function seededRandom(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

/** A third of the runs get no command, so after a restart only a supervisor can take them. */
function planRun(n: number, random) {
  const asks = n % 3 !== 0;
  const methods = asks ? [[], ['steer'], ['steer', 'steer'], ['cancel'], ['steer', 'cancel']][random(5)] : [];
  return {
    runId: `run-${n}`,
    asks,
    startMs: random(STARTING_MS),
    thinkMs: random(1500),
    commands: methods.map((method, index) => ({ method, text: `Correction ${index}`, atMs: random(2500) })),
  };
}

/** Carries the runs to their ends while the processes are stopped by `signal` and replaced, one after another. */
async function carryThroughRestarts(signal: NodeJS.Signals) {
  const random = seededRandom(SEED);
  const plans = Array.from({ length: RUNS }, (_, n) => planRun(n, random));
  const location = await postgres.createDatabase();
  const store = await openStore(location);
  onTestFinished(() => store.close());
  // This process only reads. Every command goes through one of the servers, and may be cut off with it.
  const reader = refundTeam(store);
  const serving = await Promise.all(Array.from({ length: PROCESSES }, () => startServer(location)));
  const servers = [...serving];

  const request = (...args) => serving[random(serving.length)].request(...args);
  async function insist(...args) {
    const reply = await request(...args);
    return reply === 'cut-off' ? insist(...args) : reply;
  }

  async function answerUntilEnd({ runId, thinkMs }) {
    const answers = [];
    const answer = async ({ id }) => {
      await sleep(thinkMs);
      answers.push({ id, reply: await insist('answer', runId, id, thinkMs) });
    };
    const answering = [];
    let last: { type: string; seq: number } | undefined;
    while (last?.type !== 'run.finished') {
      for await (const event of reader.attach(runId).events({ after: last?.seq })) {
        if (event.type === 'question.asked') answering.push(answer(event.question));
        last = event;
      }
      await sleep(500);
    }
    await Promise.all(answering);
    return answers;
  }

  async function send(runId: string, { method, text, atMs }) {
    await sleep(atMs);
    // Only a correction is not safe to send again: the second would be another correction.
    const reply = await (method === 'steer' ? request(method, runId, text) : insist(method, runId));
    return { method, text, reply };
  }

  async function carry(plan) {
    await sleep(plan.startMs);
    expect(['ok', 'run-exists']).toContain(await insist('start', plan.runId, ...(plan.asks ? ['ask'] : [])));
    const [answers, ...commands] = await Promise.all([
      answerUntilEnd(plan),
      ...plan.commands.map((command) => send(plan.runId, command)),
    ]);
    return { ...plan, answers, commands, ...(await readTrace(store, plan.runId)) };
  }

  const exits = [];
  async function restart() {
    while (exits.length < RESTARTS) {
      await sleep(1500 + random(1500));
      exits.push(await serving.shift().kill(signal));
      servers.push(await startServer(location));
      serving.push(servers.at(-1));
    }
  }

  const [runs] = await Promise.all([Promise.all(plans.map(carry)), restart()]);
  await vi.waitFor(async () => expect(await store.commands.list({ teams: ['refunds'] })).toEqual([]), 10_000);
  await Promise.all(serving.map((server) => server.kill('SIGTERM')));
  return { runs, exits, printed: (verb: string) => servers.flatMap((server) => server.printed(verb)) };
}

function expectEnded({ runId, events, outcome, commands }) {
  assertInvariants(events);
  const statuses = [
    'completed',
    ...(commands.some(({ method }) => method === 'cancel') ? ['cancelled'] : []),
  ];
  expect(statuses, `${runId}: ${outcome.reason?.message}`).toContain(outcome.status);
}

function expectCommandsTakenOnce({ runId, events, answers, commands, thinkMs }) {
  const count = (type: string, matches = (_event) => true) =>
    events.filter((event) => event.type === type && matches(event)).length;
  for (const { id, reply } of answers) {
    const taken = count('question.answered', (event) => event.id === id && event.answer === thinkMs);
    expect(['ok 1', 'unknown-question 0'], `${runId} ${id}`).toContain(`${reply} ${taken}`);
  }
  for (const { method, text, reply } of commands) {
    const taken = method === 'cancel' ? count('run.finished') : count('run.steered', (e) => e.text === text);
    expect(['ok 1', 'run-ended 0', 'cut-off 0', 'cut-off 1'], `${runId} ${method}`).toContain(
      `${reply} ${taken}`,
    );
  }
}

function expectCarried({ runs, printed }) {
  expect(printed('error')).toEqual([]);
  for (const run of runs) {
    expectEnded(run);
    expectCommandsTakenOnce(run);
  }
  // The test proves nothing unless the restarts hit running work, and commands of each kind were taken.
  const having = (matches) => runs.filter((run) => run.events.some((event) => matches(event, run))).length;
  expect(having(({ type }, { asks }) => type === 'run.resumed' && !asks)).toBeGreaterThan(0);
  expect(having(({ type }) => type === 'question.answered')).toBeGreaterThan(RUNS / 10);
  expect(having(({ type }) => type === 'run.steered')).toBeGreaterThan(RUNS / 10);
  expect(having(({ outcome }) => outcome?.status === 'cancelled')).toBeGreaterThan(RUNS / 10);
}

test('through a rolling restart by SIGTERM, no step runs twice and each command is taken once', async () => {
  const carried = await carryThroughRestarts('SIGTERM');
  expectCarried(carried);
  expect(carried.exits).toEqual(Array(RESTARTS).fill([0, null]));
  const begun = carried.printed('work').map(([name]) => name);
  expect(begun.filter((name, index) => begun.indexOf(name) !== index)).toEqual([]);
});

test('through kill -9s, every run ends by itself, no finished step runs again and each command is taken once', async () => {
  const carried = await carryThroughRestarts('SIGKILL');
  expectCarried(carried);
  const lastBegun = new Map<string, bigint>();
  for (const [name, at] of carried.printed('work'))
    if (BigInt(at) > (lastBegun.get(name) ?? 0n)) lastBegun.set(name, BigInt(at));
  expect(carried.printed('stored').filter(([name, at]) => lastBegun.get(name) > BigInt(at))).toEqual([]);
  // Steps that a kill cut off do run again, which shows that the kills hit some.
  expect(carried.printed('work').length).toBeGreaterThan(lastBegun.size);
});
