import type { RunSummary } from '../../runtime/store/store.js';
import { SignalboxError } from '../../values/error.js';
import { fingerprint, toJson } from '../../values/json.js';
import type { Caller } from './caller.js';
import type { ApprovalMessage, UserMessage } from './read-chat-request.js';

/** A turn can end, or another can start, between looking at the thread and acting on it. */
const MAX_TRIES = 3;

/** The most that one search of the store gives. */
const MAX_TURNS = 1000;

/** For each message that steered a turn, that turn's id. The store keeps a correction's text, but not its message's id. */
export type Corrections = Map<string, Promise<string>>;

const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof SignalboxError && codes.includes(error.code);

export async function findRunningTurn(caller: Caller, thread: string) {
  return (await caller.list({ thread, status: 'running', limit: 1 })).runs[0];
}

async function findNewestTurn(caller: Caller, thread: string) {
  return (await caller.list({ thread, limit: 1 })).runs[0];
}

/** A turn that waited can go on after newer ones have ended. */
export async function findLastUpdatedTurn(caller: Caller, thread: string) {
  const { runs } = await caller.list({ thread, limit: MAX_TURNS });
  return runs.sort((one, other) => other.updatedAt - one.updatedAt)[0];
}

/** Starts a turn, or steers the one that is running. Returns the id of the run that will reply. */
export async function takeMessage(
  caller: Caller,
  thread: string,
  message: UserMessage,
  corrections: Corrections,
): Promise<string> {
  const { kind, id, text, files } = message;
  const names = Object.keys(files);
  const task = { ticket: text.trim() ? text : `Attached: ${names.join(', ')}`, attachments: files };
  // A message that is too large must be refused before it cancels the turn that it replaces.
  toJson(task.ticket, 'The message', 'ticket');
  // A message's first turn is named after it, so a message that comes again is recognized in any process.
  const firstId = id ? await caller.runIdFor('message', thread, id) : undefined;
  const first = firstId && (await caller.find(firstId));
  if (first && (await isRepeat(caller, first, message, task.ticket))) return first.runId;
  if (first && kind !== 'new') await cancelOpenTurn(caller, thread);
  const runId = first ? undefined : firstId;
  const mayRepeatCorrection = runId && kind !== 'regenerated' && names.length === 0;
  const key = mayRepeatCorrection && (await caller.runIdFor('correction', runId, text));

  for (let tries = 1; ; tries++) {
    try {
      const running = await findRunningTurn(caller, thread);
      const earlier = key && corrections.get(key);
      if (earlier) return await earlier;
      if (!running) return await caller.start(task, { thread, runId });
      if (running.runId === runId) return runId;
      if (names.length > 0)
        throw new SignalboxError(
          'thread-busy',
          'A file cannot join a running turn. Send it after the reply.',
        );
      const steering = caller.steer(running.runId, text).then(() => running.runId);
      if (key) {
        corrections.set(key, steering);
        steering.catch(() => corrections.delete(key));
      }
      return await steering;
    } catch (error) {
      if (tries === MAX_TRIES || !hasCode(error, 'thread-busy', 'run-ended')) throw error;
    }
  }
}

/** When the SDK sends a message again, the request looks like an edit that changes nothing. */
async function isRepeat(
  caller: Caller,
  { runId, thread = '' }: RunSummary,
  { kind, files }: UserMessage,
  ticket: string,
): Promise<boolean> {
  if (kind === 'regenerated') return false;
  if (kind === 'edited' && (await findNewestTurn(caller, thread))?.runId !== runId) return false;
  const started = (await (await caller.open(runId)).readEvents()).find(
    (event) => event.type === 'run.started',
  );
  return started?.ticket === ticket && fingerprint(started.attachments) === fingerprint(Object.keys(files));
}

/** The client has dropped the reply that it regenerates, so nobody would see that turn's answer or approvals. */
async function cancelOpenTurn(caller: Caller, thread: string): Promise<void> {
  const turn = await findNewestTurn(caller, thread);
  if (turn?.status === 'running' || turn?.status === 'waiting')
    await (await caller.open(turn.runId)).handle.cancel();
}

/** Gives no answer unless the caller may give them all. Returns the id of the run that will reply. */
export async function takeApprovals(
  caller: Caller,
  thread: string,
  { runId, answers }: ApprovalMessage,
): Promise<string> {
  const { summary, handle, readEvents } = await caller.open(runId);
  if (summary.thread !== thread) throw new SignalboxError('run-not-found', 'This chat has no such turn.');
  const stored = await readEvents();
  for (const { questionId } of answers) {
    const { kind } = await caller.requireAnswerable(stored, questionId);
    if (kind !== 'approval')
      throw new SignalboxError('invalid-request', `The question "${questionId}" is not an approval.`);
  }
  for (const { questionId, approved, reason } of answers) {
    try {
      await handle
        .answer(questionId, !approved && reason ? { approved, reason } : approved)
        .catch((error) => {
          // The question's schema may take only yes or no.
          if (!approved && reason && hasCode(error, 'invalid-answer'))
            return handle.answer(questionId, false);
          throw error;
        });
    } catch (error) {
      // Somebody else was first, or the question was withdrawn. The reply shows what became of it.
      if (!hasCode(error, 'already-answered', 'unknown-question')) throw error;
    }
  }
  return runId;
}
