import { Context } from '@temporalio/activity';
import { HEARTBEAT_INTERVAL_MS } from '../protocol.js';

/** Tells the server that this worker lives, for as long as an activity's `work` takes. */
export async function withHeartbeat<Value>(work: () => Promise<Value>): Promise<Value> {
  const { heartbeat, info } = Context.current();
  if (info.isLocal) return work();
  const timer = setInterval(() => heartbeat(), HEARTBEAT_INTERVAL_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
