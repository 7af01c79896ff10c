import {
  ApplicationFailure,
  CancellationScope,
  defineQuery,
  defineSignal,
  setHandler,
} from '@temporalio/workflow';
import { runUntilSettled } from '../../../runtime/runner/runner.js';
import type { StoredCommand } from '../../../runtime/store/store.js';
import { toReason } from '../../../values/error.js';
import {
  COMMAND_SIGNAL,
  FEED_QUERY,
  type Feed,
  type Opened,
  REPORT_SIGNAL,
  type Report,
  type RunInput,
  type RunResult,
} from '../protocol.js';
import { journal } from './journal.js';
import { tryLocally } from './local-activities.js';
import { WorkflowBackend } from './workflow-backend.js';

/**
 * Drives a run with the machines that a local run uses, until it ends or waits. A waiting run has no workflow:
 * it is all in the store, and `resume` starts another.
 */
export async function signalboxRun(input: RunInput): Promise<RunResult> {
  const backend = new WorkflowBackend(input);
  setHandler(defineSignal<[Report]>(REPORT_SIGNAL), (report) => backend.receive(report));
  setHandler(defineSignal<[StoredCommand]>(COMMAND_SIGNAL), (command) => backend.command(command));
  setHandler(defineQuery<Feed, [number]>(FEED_QUERY), (afterSeq) => backend.feed(afterSeq));
  // Cancelling the workflow cancels the run, which has yet to abort its calls and store its outcome.
  CancellationScope.current().cancelRequested.catch(() => backend.cancel());

  try {
    await CancellationScope.nonCancellable(async () => {
      await drive(backend, await open(input));
      if (backend.isBehindJournal) await drive(backend, await journal.reopenRun(input));
    });
    return backend.result();
  } catch (error) {
    // Temporal would retry any other error forever.
    const { code, message } = toReason(error, 'temporal-failed');
    throw ApplicationFailure.nonRetryable(message, code);
  }
}

/** A stored run is opened by a real activity, because a lease that a lost workflow task took would lock it. */
async function open(input: RunInput): Promise<Opened> {
  const opened = input.isNew ? await tryLocally((local) => local.openRun(input)) : undefined;
  return opened ?? journal.openRun(input);
}

async function drive(backend: WorkflowBackend, opened: Opened): Promise<void> {
  backend.take(opened);
  await runUntilSettled(backend, opened.request);
}
