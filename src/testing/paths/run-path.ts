import type { AnyStateMachine } from 'xstate';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { isDeeper } from '../../routes/route.js';
import { usesStore } from '../../runtime/core/commands.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { assertInvariants } from '../invariants/assert-invariants.js';
import { RealFunctionError } from '../script/call-real.js';
import type { RealCalls } from '../script/real-calls.js';
import type { Coverage } from './coverage.js';
import { describePath, type Path, takeBranch } from './find-paths.js';
import { configOf, MAX_STEPS } from './list-setups.js';
import { LiveRun } from './live-run.js';
import { done, positionOf } from './step.js';

/** A run along a path. */
export interface PathRun {
  outcome: Outcome;
  events: RunEvent[];
}

const NEEDS_SAMPLES =
  'The function may only have refused made-up data. Give a real task, outputs or context.';

/**
 * Runs a path on the real runner. Rejects with `path-failed` and the steps.
 * `refusal` is the message of an earlier path's `needs-samples`, if there was one.
 */
export async function runPath(
  chart: AnyStateMachine,
  path: Path,
  refusal?: string,
): Promise<PathRun & { reached: Coverage; real: RealCalls }> {
  const live = new LiveRun(chart, path.setup.script.scripted, configOf(path.setup));
  const story: string[] = [];
  try {
    await walk(path, live, story);
    return { outcome: checkEnd(path, live), events: live.events, reached: live.reached, real: live.real };
  } catch (error) {
    const steps = story.slice(0, 100).map((step, index) => `  ${index + 1}. ${step}`);
    const unsure = error instanceof RealFunctionError && mayBeRefusal(error, path, refusal);
    const lines = [
      toReason(error, '').message,
      `Path: ${describePath(path)}`,
      ...steps,
      ...(unsure ? [NEEDS_SAMPLES] : []),
    ];
    throw new SignalboxError(unsure ? 'needs-samples' : 'path-failed', lines.join('\n'), {
      cause: (error as Error).cause ?? error,
    });
  } finally {
    await live.close();
  }
}

/** Whether made-up data could explain a throw as well as a bug in the function could. */
function mayBeRefusal(
  { message, functionName, read }: RealFunctionError,
  { branches }: Path,
  refusal?: string,
): boolean {
  if (refusal?.startsWith(`${message}\n`)) return true;
  if (read === 'id') return branches.length === 0;
  // `arbitrate` is not called at all without one branch, the conflict.
  return (
    read === 'data' && (refusal !== undefined || branches.length <= Number(functionName === 'arbitrate'))
  );
}

/** A real function may lead the run off its path. A branch is then taken only if its position still comes. */
async function walk(
  { setup: { script, route }, branches }: Path,
  live: LiveRun,
  story: string[],
): Promise<void> {
  const ahead = [...branches];
  await live.rest();
  for (
    let at = positionOf(live.core, script);
    at && story.length < MAX_STEPS;
    at = positionOf(live.core, script)
  ) {
    const { job } = at;
    const branch = takeBranch(ahead, at);
    const isReal = script.isReal(job);
    const name = script.nameOf(job);
    const isPlayed = script.scripted.playsPlans && job.effect.name === 'digest';
    const called = `${isPlayed ? 'the recorded' : 'your'} ${name} is called`;
    story.push(branch?.text ?? (isReal && script.callsUser(job) ? called : `${name} finishes`));
    const runsCode = isReal || usesStore(job.effect);
    for (const step of branch?.steps ?? [
      runsCode ? await live.perform(job) : done(job, script.valueOf(job)),
    ]) {
      await live.take(step);
      // No event shows the state of the `route` region, so it is checked here.
      const before = route;
      route = live.core.root?.getSnapshot().value.route;
      if (isDeeper(before, route))
        throw new Error(`Routes never get shallower: the state ${before} became ${route}.`);
    }
  }
}

function checkEnd({ setup, end, transitions }: Path, { events, reached }: LiveRun): Outcome {
  assertInvariants(events);
  const last = events.at(-1);
  if (!last || !('outcome' in last)) throw new Error('The run did not end.');
  if (setup.script.scripted.real.length > 0) return last.outcome;
  const { status } = last.outcome;
  if (!end.startsWith(status)) throw new Error(`The run ended ${status}, and its dry run ${end}.`);
  const missed = [...transitions].find((name) => !reached.transitions.has(name));
  if (missed) throw new Error(`The run did not take a transition that its dry run took: ${missed}`);
  return last.outcome;
}
