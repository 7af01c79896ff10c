import { setImmediate as nextTask } from 'node:timers/promises';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Team } from '../../runtime/create-team.js';
import { DRAIN_TIMEOUT_MS } from '../../runtime/handles/supervise.js';
import type { RunOptions } from '../../runtime/run-options.js';
import { throwStoreFailure } from '../../runtime/store/read-journal.js';
import { SignalboxError } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import { readCredentials } from '../input/read-credentials.js';
import type { OpenStore } from '../open-store.js';
import { print, warn } from '../print.js';
import { untilInterrupted } from '../until-interrupted.js';
import { plainView, type RunView } from '../view/plain-view.js';
import { atTerminal, dotted, line } from '../view/style.js';
import { answerUnlessClosed, askPerson } from './ask-person.js';
import { openRunner, type Runner } from './open-runner.js';
import { openWatchers } from './open-watchers.js';
import { commandFor, reportOutcome } from './report-outcome.js';
import type { RunFlags } from './run-flags.js';
import { type RunOrigin, saveOrigin } from './run-origin.js';

const WORKER_WARNING_MS = 5000;
const awaitingWorker = (teamFile: string) =>
  `No worker has answered yet. Start "signalbox worker ${teamFile}" with the same --temporal and --store.`;

export interface RunSetup {
  team: Team;
  opened: OpenStore;
  scope: string;
  origin: RunOrigin;
  flags: RunFlags & { scope?: string };
  /** The stored events of a run that is resumed. */
  past?: RunEvent[];
  /** Starts or resumes the run. It resolves with nothing if another process goes on with the run. */
  begin(runner: Runner, options: RunOptions): Promise<Outcome | undefined>;
}

/** Shows a run, asks its questions and prints its outcome, if it has one. Ctrl-C cancels it, and SIGTERM drains. */
export async function conductRun(setup: RunSetup): Promise<Outcome | undefined> {
  const { team, opened, scope, origin, flags, begin } = setup;
  const say = flags.json ? warn : print;
  const interactive = !flags.json && process.stdin.isTTY && process.stdout.isTTY;
  const cluster = origin.temporal && { ...origin.temporal, ...readCredentials(flags) };
  const runner = await openRunner(team, { store: opened.store, scope, cluster });
  const watchers = await openWatchers(opened.store, flags);
  const view = await openView(setup);
  let runId = setup.past?.[0]?.runId;
  let addresses: string[] | undefined;

  const onEvent = (event: RunEvent) => {
    if (!addresses) {
      runId = event.runId;
      saveOrigin(opened, { runId, scope }, origin);
      addresses = watchers.addresses({ runId, scope });
      const resumed = event.type !== 'run.started' && `resumed with ${origin.teamFile}`;
      say([line(dotted(`run ${runId}`, team.name, resumed)), ...addresses].join('\n'));
    }
    watchers.onEvent?.(event);
    view?.show(event);
  };
  if (origin.temporal)
    setTimeout(() => addresses || warn(awaitingWorker(origin.teamFile)), WORKER_WARNING_MS).unref();
  const interrupt = new AbortController();
  const interrupted = untilInterrupted(['SIGINT']).then(() => interrupt.abort());
  let isTerminated = false;
  const drained = untilInterrupted(['SIGTERM']).then(async () => {
    isTerminated = true;
    if (!cluster) warn(`Stopping. Steps in flight have ${DRAIN_TIMEOUT_MS / 1000} seconds to finish.`);
    await runner.drain();
    // A run that this process held resolves with its outcome just after it has given up its lease.
    return nextTask(undefined);
  });
  const options = { abortSignal: interrupt.signal, inspect: watchers.inspect, onEvent };

  /** SIGTERM only ends the waiting for a run that is driven elsewhere. */
  const shown = <Value>(running: Promise<Value>) =>
    Promise.race([running, drained.then(() => Promise.reject(leftRunning(runId, flags)))]).finally(() =>
      view?.pause(),
    );

  async function askQuestions(first: Outcome): Promise<Outcome> {
    const resume = (answers: Record<string, Json>) =>
      shown(runner.resume(first.runId, { ...options, answers }));
    const readEvents = () =>
      opened.store.journal.readEvents({ runId: first.runId, scope }).catch(throwStoreFailure);
    let outcome = first;
    while (outcome.questions[0] && !isTerminated) {
      const question = outcome.questions[0];
      const answerWith = (answer: Json) => answerUnlessClosed(question, answer, { resume, readEvents });
      const next = await askPerson(question, answerWith, drained);
      if (!next && !interrupt.signal.aborted) break;
      outcome = next ?? (await resume({}));
    }
    return outcome;
  }

  try {
    const first = await shown(begin(runner, options));
    if (!first) return undefined;
    const outcome = interactive ? await askQuestions(first) : first;
    reportOutcome(outcome, flags);
    if (interactive && addresses?.length && !interrupt.signal.aborted && !isTerminated) {
      print(`\n${addresses.join('\n')}\nStill open. Ctrl-C closes.`);
      await Promise.race([interrupted, drained]);
    }
    return outcome;
  } finally {
    await Promise.all([watchers.close(), runner.close()]);
  }
}

function leftRunning(runId: string | undefined, flags: RunSetup['flags']): SignalboxError {
  const message = runId
    ? `Stopped. The run goes on without this process. To follow it: ${commandFor('trace', runId, flags, ['--follow'])}`
    : 'Stopped. The run begins when a worker takes it, and "signalbox runs" then lists it.';
  return new SignalboxError('stopped', message);
}

async function openView({ flags, past = [] }: RunSetup): Promise<RunView | undefined> {
  if (flags.json) return undefined;
  return atTerminal ? (await import('../view/live-view.js')).liveView(past) : plainView();
}
