import { CancellationScope, proxyLocalActivities } from '@temporalio/workflow';
import type { JournalActivities, LocalCallActivities } from '../protocol.js';

type LocalActivities = Pick<JournalActivities, 'openRun' | 'commitBatch'> & LocalCallActivities;

/** A workflow hears nothing and starts nothing while a local activity runs, so it gets one short try. */
const activities = proxyLocalActivities<LocalActivities>({
  startToCloseTimeout: 3000,
  retry: { maximumAttempts: 1 },
});

/**
 * Tries work inside the workflow task, where it costs one history event instead of six. After any failure it
 * resolves with nothing, and the caller uses a real activity, which reports the error or waits for the store.
 * Only one may run at a time, because a replay may end several in another order.
 */
export function tryLocally<Value>(
  work: (local: LocalActivities) => Promise<Value>,
): Promise<Value | undefined> {
  return CancellationScope.nonCancellable(() => work(activities)).catch(() => undefined);
}
