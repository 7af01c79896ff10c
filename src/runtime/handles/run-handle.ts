import * as z from 'zod/mini';
import type { Outcome, Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { fingerprint, type Json, toJson } from '../../values/json.js';
import { addUsage, NO_USAGE, type Usage } from '../../values/usage.js';
import type { PreparedRun } from '../prepare-run.js';
import { count, type RunOptions, runOptionFields } from '../run-options.js';
import type { RunCommand } from '../runner/command-intake.js';
import { readCorrection } from '../runner/read-app-event.js';
import { EventFeed } from '../store/event-feed.js';
import { searchRuns } from '../store/list-runs.js';
import {
  findRun,
  migrateEntries,
  requireTeam,
  runNotFound,
  throwStoreFailure,
} from '../store/read-journal.js';
import type { ListedRun } from '../store/store.js';
import type { TeamDefinition } from '../team-definition.js';
import { type RunDriver, sendCommand } from './send-command.js';

/** What `attach` takes. All but `scope` are used only if a command makes this process take the run. */
export type AttachOptions<Context = unknown, TeamOutcome = Outcome> = Pick<
  RunOptions<Context, TeamOutcome>,
  'scope' | 'context' | 'onEvent' | 'around' | 'inspect' | 'clock'
>;

/** Where a run stands. */
export interface RunDescription extends ListedRun {
  /** The questions that have no answer yet, also while other specialists work. */
  questions: Question[];
  /** What it has spent so far. */
  usage: Usage;
}

/**
 * A run, reached by its id from any process that has its store. Reading never takes the run. A command goes to the
 * process that holds the run, or makes this one take it. Each member rejects with `run-not-found` outside its scope.
 *
 * @example
 * const run = team.attach(runId, { scope: 'acme' });
 * const { questions } = await run.describe();
 * await run.answer(questions[0].id, true);
 * const outcome = await run.outcome();
 */
export interface RunHandle<TeamOutcome = Outcome> {
  readonly runId: string;
  /** Resolves when the run ends or waits, whichever process drives it. */
  outcome(): Promise<TeamOutcome>;
  /**
   * The stored events past the `seq` `after`, and then live ones, until the run ends or waits. Leaving the loop, or
   * `abortSignal`, ends only the reading. `progress` is heard only in the process that drives the run.
   */
  events(options?: { after?: number; abortSignal?: AbortSignal }): AsyncIterable<RunEvent<TeamOutcome>>;
  describe(): Promise<RunDescription>;
  /** Resolves once the answer is taken. Rejects with `invalid-answer`, `unknown-question` or `already-answered`. */
  answer(id: string, value: Json): Promise<void>;
  /** Corrects the task: running work stops, and the coordinator digests again. Rejects with `run-ended`. */
  steer(text: string): Promise<void>;
  /** Ends a running, stalled or waiting run for good. A run that has ended stays as it is. */
  cancel(): Promise<void>;
}

const eventsSchema = z.strictObject({ after: count(0), abortSignal: runOptionFields.abortSignal });

/** Starts a run, and resolves once it is stored. */
export async function startRun(
  team: TeamDefinition,
  driver: RunDriver,
  run: PreparedRun,
): Promise<RunHandle> {
  const listeners = [...run.listeners];
  const driving = driver.drive({ ...run, listeners });
  await new Promise<void>((resolve, reject) => {
    listeners.push(function hearStart({ type }) {
      if (type !== 'run.started') return;
      listeners.pop();
      resolve();
    });
    driving.then(
      ({ reason }) => reject(new SignalboxError(reason?.code ?? 'store-failed', reason?.message ?? '')),
      reject,
    );
  });
  return attachRun(team, driver, run, driving);
}

/** `driving` is given if this process has just started the run. */
export function attachRun(
  team: TeamDefinition,
  given: RunDriver,
  run: PreparedRun,
  driving?: Promise<Outcome>,
): RunHandle {
  const { store, config } = team;
  const { runId } = run;
  const key = { runId, scope: run.scope };
  let halted = haltOf(driving);
  const driver: RunDriver = {
    deliver: (commands) => given.deliver(commands),
    drive(next) {
      const taking = given.drive(next);
      halted = haltOf(taking);
      return taking;
    },
  };

  async function* events(options: unknown = {}): AsyncGenerator<RunEvent, void> {
    const { after = 0, abortSignal } = requireShape(
      eventsSchema,
      options,
      'events options',
      'invalid-options',
    );
    const cursor = { ...key, afterSeq: after };
    const leaving = abortSignal as AbortSignal | undefined;
    let isKnownCursor = after === 0;
    for await (const event of EventFeed.of(store).follow(cursor, { abortSignal: leaving })) {
      if (event.type === 'run.started') requireTeam({ runId, team: event.team }, config.name);
      isKnownCursor = true;
      yield event;
    }
    if (isKnownCursor || leaving?.aborted) return;
    if ((await store.journal.readEvents(key, after - 1).catch(throwStoreFailure)).length === 0)
      throw new SignalboxError(
        'invalid-options',
        `Invalid events options: after is ${after}, past the last event of the run "${runId}".`,
      );
  }

  async function outcome(): Promise<Outcome> {
    const leaving = new AbortController();
    const follow = async () => {
      let last: Outcome | undefined;
      for await (const event of events({ abortSignal: leaving.signal }))
        if ('outcome' in event) last = event.outcome;
      return last as Outcome;
    };
    const following = follow();
    const unlessResumed = async (failure: Outcome) => {
      const [now] = await searchRuns(store, { ...key, limit: 1 }, 'outcome').catch(() => []);
      return now && !now.stalled ? following : failure;
    };
    return Promise.race([following, halted.then(unlessResumed)]).finally(() => leaving.abort());
  }

  async function describe(): Promise<RunDescription> {
    const [summary] = await searchRuns(store, { ...key, limit: 1 }, 'describe');
    if (!summary) throw runNotFound(key);
    requireTeam(summary, config.name);
    const stored = await store.journal.readEvents(key).catch(throwStoreFailure);
    const last = stored.at(-1);
    if (last?.type === 'run.finished') return { ...summary, questions: [], usage: last.outcome.usage };
    const entries = migrateEntries(await store.journal.readEntries(key).catch(throwStoreFailure), key);
    const usage = entries.reduce(
      (sum, entry) => (entry.type === 'spend' ? addUsage(sum, entry.usage) : sum),
      { ...NO_USAGE },
    );
    return { ...summary, questions: openQuestions(stored), usage };
  }

  /** `isTaken` first sees the events so far, so a command that cannot succeed changes nothing. */
  async function send(
    command: RunCommand,
    isTaken: (event: RunEvent, commandId?: string) => boolean,
    checkFirst?: (stored: RunEvent[]) => void,
  ): Promise<void> {
    const sentAt = performance.now();
    requireTeam(await findRun(store, key), config.name);
    const stored = await store.journal.readEvents(key).catch(throwStoreFailure);
    if (stored.some((event) => isTaken(event))) return;
    checkFirst?.(stored);
    await sendCommand(command, {
      store,
      team: config.name,
      sentAt,
      driver,
      run,
      afterSeq: stored.at(-1)?.seq ?? 0,
      isTaken(event, commandId) {
        if (isTaken(event, commandId)) return true;
        if (event.type !== 'input.refused' || event.commandId !== commandId) return false;
        throw new SignalboxError(event.error.code, event.error.message);
      },
    });
  }

  async function answer(id: string, value: unknown): Promise<void> {
    const given = toJson(value, 'answer', 'output');
    const unknown = (why: string) =>
      new SignalboxError('unknown-question', `The run "${runId}" has no open question "${id}". ${why}`);
    const isTaken = (event: RunEvent, commandId?: string) => {
      // Changed code may ask something else first. The run then waits again, and keeps this answer for later.
      if (event.type === 'run.waiting' && commandId)
        return !event.outcome.questions.some((open) => open.id === id);
      if (event.type === 'run.finished') throw unknown('It has ended.');
      if (event.type === 'question.withdrawn' && event.id === id) throw unknown('It was withdrawn.');
      if (event.type !== 'question.answered' || event.id !== id) return false;
      if (fingerprint(event.answer) === fingerprint(given)) return true;
      throw new SignalboxError(
        'already-answered',
        `The question "${id}" of the run "${runId}" has another answer.`,
      );
    };
    await send({ type: 'question.answer', id, answer: given }, isTaken, (stored) => {
      const open = openQuestions(stored).map((question) => question.id);
      if (!open.includes(id)) throw unknown(`Open: ${open.join(', ') || 'none'}.`);
    });
  }

  async function steer(text: unknown): Promise<void> {
    await send({ type: 'run.steer', text: readCorrection(text) }, (event, commandId) => {
      if (event.type === 'run.finished')
        throw new SignalboxError('run-ended', `The run "${runId}" has ended, and takes no correction.`);
      return event.type === 'run.steered' && commandId !== undefined && event.commandId === commandId;
    });
  }

  const cancel = () => send({ type: 'run.cancel' }, ({ type }) => type === 'run.finished');
  return { runId, outcome, events, describe, answer, steer, cancel };
}

/** A store that fails stores no ending, so only the process that drove the run can tell of it. Otherwise never settles. */
function haltOf(driving: Promise<Outcome> | undefined): Promise<Outcome> {
  return new Promise((resolve) => {
    driving?.then(
      (outcome) => outcome.reason?.code === 'store-failed' && resolve(outcome),
      () => {},
    );
  });
}

function openQuestions(events: RunEvent[]): Question[] {
  const open = new Map<string, Question>();
  for (const event of events) {
    if (event.type === 'run.waiting')
      for (const id of open.keys())
        if (!event.outcome.questions.some((question) => question.id === id)) open.delete(id);
    if (event.type === 'question.asked') open.set(event.question.id, event.question);
    if (event.type === 'question.answered' || event.type === 'question.withdrawn') open.delete(event.id);
  }
  return [...open.values()];
}
