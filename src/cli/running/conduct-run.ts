import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { type Team, teamFrom } from '../../runtime/create-team.js';
import type { RunOptions } from '../../runtime/run-options.js';
import { definitionOf } from '../../runtime/team-definition.js';
import type { Json } from '../../values/json.js';
import type { OpenStore } from '../open-store.js';
import { print, warn } from '../print.js';
import { untilInterrupted } from '../until-interrupted.js';
import { plainView, type RunView } from '../view/plain-view.js';
import { atTerminal, dotted, line } from '../view/style.js';
import { askPerson } from './ask-person.js';
import { openWatchers } from './open-watchers.js';
import { reportOutcome } from './report-outcome.js';
import type { RunFlags } from './run-flags.js';
import { type RunOrigin, saveOrigin } from './run-origin.js';

type Runner = Pick<Team, 'run' | 'resume'> & { close?(): unknown };

const WORKER_WARNING_MS = 5000;
const awaitingWorker = (teamFile: string) =>
  `No worker has answered yet. Start "signalbox worker ${teamFile}" with the same --temporal and --store.`;

interface RunSetup {
  team: Team;
  opened: OpenStore;
  scope: string;
  origin: RunOrigin;
  flags: RunFlags & { scope?: string };
  /** The stored events of a run that is resumed. */
  past?: RunEvent[];
  /** Starts or resumes the run. */
  begin(runner: Runner, options: RunOptions): Promise<Outcome>;
}

/** Shows a run, asks its questions, cancels it on Ctrl-C, and returns the exit code. */
export async function conductRun(setup: RunSetup): Promise<number> {
  const { team, opened, scope, origin, flags, begin } = setup;
  const say = flags.json ? warn : print;
  const interactive = !flags.json && process.stdin.isTTY && process.stdout.isTTY;
  const runner = await openRunner(setup);
  const watchers = await openWatchers(opened.store, flags);
  const view = await openView(setup);
  let addresses: string[] | undefined;

  const onEvent = (event: RunEvent) => {
    if (!addresses) {
      const run = { runId: event.runId, scope };
      saveOrigin(opened, run, origin);
      addresses = watchers.addresses(run);
      const resumed = event.type !== 'run.started' && `resumed with ${origin.teamFile}`;
      say([line(dotted(`run ${run.runId}`, team.name, resumed)), ...addresses].join('\n'));
    }
    watchers.onEvent?.(event);
    view?.show(event);
  };
  if (origin.temporal)
    setTimeout(() => addresses || warn(awaitingWorker(origin.teamFile)), WORKER_WARNING_MS).unref();
  const interrupt = new AbortController();
  const interrupted = untilInterrupted(['SIGINT']).then(() => interrupt.abort());
  const options = { abortSignal: interrupt.signal, inspect: watchers.inspect, onEvent };
  const shown = (running: Promise<Outcome>) => running.finally(() => view?.pause());

  try {
    let outcome = await shown(begin(runner, options));
    const { runId } = outcome;
    const resume = (answers: Record<string, Json>) => shown(runner.resume(runId, { ...options, answers }));
    while (interactive && outcome.questions[0]) {
      const question = outcome.questions[0];
      const next = await askPerson(question, (answer) => resume({ [question.id]: answer }));
      if (!next && !interrupt.signal.aborted) break;
      outcome = next ?? (await resume({}));
    }
    const exitCode = reportOutcome(outcome, flags);
    if (interactive && addresses?.length && !interrupt.signal.aborted) {
      print(`\n${addresses.join('\n')}\nStill open. Ctrl-C closes.`);
      await interrupted;
    }
    return exitCode;
  } finally {
    await Promise.all([watchers.close(), runner.close?.()]);
  }
}

/** Returns the team with the command's store and scope. An empty scope means that the run has no scope. */
async function openRunner({ team, opened, scope, origin }: RunSetup): Promise<Runner> {
  const definition = definitionOf(team);
  const defaults = { ...definition.defaults, scope: scope || undefined };
  const local = teamFrom({ ...definition, defaults, store: opened.store });
  if (!origin.temporal) return local;
  return (await import('../../adapters/temporal/connect-team.js')).connectTeam(local, origin.temporal);
}

async function openView({ flags, past = [] }: RunSetup): Promise<RunView | undefined> {
  if (flags.json) return undefined;
  return atTerminal ? (await import('../view/live-view.js')).liveView(past) : plainView();
}
