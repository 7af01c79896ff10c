import type { RunEvent } from '../machines/run-event.js';
import { EventFeed } from '../runtime/store/event-feed.js';
import type { RunSummary, Store } from '../runtime/store/store.js';
import { readListedRun } from './find-run.js';

const STALL_CHECK_MS = 1000;

interface Follower {
  onEvent(event: RunEvent): void;
  /** Called each time that the run loses its holder. The following goes on, since any process may resume it. */
  onStall(): void;
}

/** Hands over a run's stored events and then its new ones, until it ends or waits. It never takes the run. */
export async function followTrace(store: Store, run: RunSummary, { onEvent, onStall }: Follower) {
  let wasStalled = false;
  let isFollowing = true;
  const timer = setInterval(async () => {
    // The feed of events reports a store that fails, and a run that is deleted.
    const { stalled } = await readListedRun(store, run).catch(() => ({ stalled: wasStalled }));
    if (isFollowing && stalled && !wasStalled) onStall();
    wasStalled = stalled;
  }, STALL_CHECK_MS);
  try {
    for await (const event of EventFeed.of(store).follow({ ...run, afterSeq: 0 })) onEvent(event);
  } finally {
    isFollowing = false;
    clearInterval(timer);
  }
}
