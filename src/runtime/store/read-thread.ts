import type { RunEvent } from '../../machines/run-event.js';
import type { HistoryMessage } from '../../machines/task.js';
import type { RunKey } from '../../recall/knowledge.js';
import { clip } from '../../values/clip.js';
import { SignalboxError } from '../../values/error.js';
import { abbreviateFile } from '../../values/file.js';
import type { Json } from '../../values/json.js';
import type { RunConfig } from '../core/entry.js';
import { searchRuns } from './list-runs.js';
import { migrateEntries, throwStoreFailure } from './read-journal.js';
import { requireMember } from './require-member.js';
import type { RunUpdate, Store } from './store.js';

/** A turn's history has at most this many earlier turns, characters in all, and characters in one message. */
const HISTORY_LIMITS = { turns: 20, characters: 32_000, message: 8_000 };

export function threadBusy({ thread }: { thread?: string }): SignalboxError {
  const message = `A turn of the thread "${thread}" is still running. Wait for it, steer it or cancel it.`;
  return new SignalboxError('thread-busy', message, { retryable: false });
}

/** Makes a new run the next turn of its thread, if it has one: the history is filled from the earlier turns. */
export async function joinThread(store: Store, config: RunConfig): Promise<RunConfig> {
  const { scope, runId, team, task, thread } = config;
  if (thread === undefined) return config;
  const { journal } = store;
  const filter = { scope, team: team.name, thread };
  const [turns, running] = await Promise.all([
    searchRuns(store, { ...filter, limit: HISTORY_LIMITS.turns }, 'A thread'),
    searchRuns(store, { ...filter, status: 'running', limit: 1 }, 'A thread'),
  ]);
  // A repeated id is refused by the store, as `run-exists`.
  if (running.length > 0 && !(await journal.find({ scope, runId }).catch(throwStoreFailure)))
    throw threadBusy(filter);

  const cursors = turns.map((turn) => ({ scope, runId: turn.runId, afterSeq: 0 }));
  const updates = await requireMember(journal.poll, 'journal.poll', 'A thread')
    .call(journal, cursors)
    .catch(throwStoreFailure);
  const history: HistoryMessage[] = [];
  let characters = 0;
  for (const turn of turns) {
    const messages = updates.filter((update) => update.runId === turn.runId).flatMap(messagesOf);
    for (const { text } of messages) characters += text.length;
    if (characters > HISTORY_LIMITS.characters && history.length > 0) break;
    history.unshift(...messages);
  }
  // A fork answers the same question as its origin, so it keeps the history that the origin had.
  return { ...config, task: config.fork ? task : { ...task, history }, previousTurnAt: turns[0]?.createdAt };
}

function messagesOf({ runId, status, events }: RunUpdate): HistoryMessage[] {
  const message = (role: HistoryMessage['role'], text: string): HistoryMessage => {
    return { role, text: clip(text, HISTORY_LIMITS.message), runId, status };
  };
  const messages = events.flatMap((event: RunEvent) => {
    if (event.type === 'run.started')
      return {
        ...message('user', event.ticket),
        ...(event.attachments.length > 0 && { attachments: event.attachments }),
      };
    if (event.type === 'run.steered') return message('user', event.text);
    if (event.type !== 'run.finished' || event.outcome.output === undefined) return [];
    const { output } = event.outcome;
    return message('assistant', typeof output === 'string' ? output : JSON.stringify(output, abbreviateFile));
  });
  // A turn with very many corrections keeps its ticket, and its last messages.
  const fits = HISTORY_LIMITS.characters / HISTORY_LIMITS.message;
  const isTooLong = messages.reduce((sum, { text }) => sum + text.length, 0) > HISTORY_LIMITS.characters;
  return isTooLong ? [...messages.slice(0, 1), ...messages.slice(1 - fits)] : messages;
}

/** An attachment of an earlier turn. Nothing, if that turn has been deleted since. */
export async function readAttachment(
  { journal }: Store,
  run: RunKey,
  name: string,
): Promise<Json | undefined> {
  const entries = await journal.readEntries(run).catch(throwStoreFailure);
  const [start] = entries.length > 0 ? migrateEntries(entries.slice(0, 1), run) : [];
  return start?.type === 'start' ? start.config.task.attachments[name] : undefined;
}
