import type { Task } from '../../machines/task.js';
import { isRecord, type Json } from '../../values/json.js';
import type { CallArgs } from '../core/commands.js';
import { readAttachment } from '../store/read-thread.js';
import type { CallSession } from './session.js';

/**
 * Loads the attachments of earlier turns that a plan names as inputs. So a turn stores a copy only of what it uses.
 * A name means this turn's attachment or a delegation first, and otherwise the newest turn that has it.
 */
export async function loadEarlierAttachments(
  session: CallSession,
  returned: unknown,
  { task, results }: CallArgs['digest'],
): Promise<Task['attachments']> {
  const { scope, thread } = session.request;
  if (thread === undefined || !isRecord(returned) || !Array.isArray(returned.delegate)) return {};
  const handoffs = returned.delegate.map((digest) => isRecord(digest) && digest.handoff).filter(isRecord);
  const taken = [
    ...Object.keys(task.attachments),
    ...results.map(({ id }) => id),
    ...handoffs.map(({ id, to }) => id ?? to),
  ];
  const loaded: [string, Json][] = [];
  for (const name of new Set(handoffs.flatMap(({ inputs }) => (Array.isArray(inputs) ? inputs : [])))) {
    const runId = task.history.findLast(({ attachments }) => attachments?.includes(name))?.runId;
    if (runId === undefined || taken.includes(name)) continue;
    const value = await session.useStore((store) => readAttachment(store, { scope, runId }, name));
    if (value !== undefined) loaded.push([name, value]);
  }
  return Object.fromEntries(loaded);
}
