import { Hono } from 'hono';
import { aName } from '../../runtime/run-options.js';
import type { ListedRun } from '../../runtime/store/store.js';
import type { Caller, CallerEnv } from './caller.js';
import { ChatReply } from './chat-reply.js';
import {
  type Corrections,
  findLastUpdatedTurn,
  findRunningTurn,
  takeApprovals,
  takeMessage,
} from './chat-turns.js';
import { readChatRequest, type Shown } from './read-chat-request.js';
import { readPart } from './read-request.js';
import { RecentMap } from './recent-map.js';
import { streamRun } from './stream-run.js';

/** A turn may end while its reader is disconnected. For this long, a reader that comes back still gets it. */
const REPLAY_ENDED_MS = 5 * 60_000;

export function chatRoutes(): Hono<CallerEnv> {
  const routes = new Hono<CallerEnv>();
  /** The latest turns that a reader has taken to their end from this handler. */
  const delivered = new RecentMap<true>();
  const corrections: Corrections = new RecentMap();
  const keyOf = ({ scope, runId }: Pick<ListedRun, 'scope' | 'runId'>) => JSON.stringify([scope, runId]);

  function isWorthReplaying(turn: ListedRun): boolean {
    if (turn.status === 'running' || turn.status === 'waiting') return true;
    return Date.now() - turn.updatedAt < REPLAY_ENDED_MS && !delivered.has(keyOf(turn));
  }

  /** The stream is counted before `act` runs, so that a request past the limit starts nothing. */
  async function reply(caller: Caller, request: Request, act: () => Promise<string>, shown?: Shown) {
    const onClose = caller.openStream();
    try {
      const runId = await act();
      const { summary, handle, readEvents } = await caller.open(runId);
      const stored = await readEvents();
      const key = keyOf(summary);
      const format = new ChatReply(caller, {
        runId,
        stored,
        shown,
        isResumed: request.method === 'GET',
        onDelivered: () => delivered.set(key, true),
      });
      return streamRun({ run: handle, after: stored.at(-1)?.seq ?? 0, format, request, onClose });
    } catch (error) {
      onClose();
      throw error;
    }
  }

  routes.post('/', async ({ req, var: { caller, sent } }) => {
    const { thread, message } = readChatRequest(sent);
    return message.kind === 'approvals'
      ? reply(caller, req.raw, () => takeApprovals(caller, thread, message), message.shown)
      : reply(caller, req.raw, () => takeMessage(caller, thread, message, corrections));
  });

  routes.get('/:id/stream', async ({ req, var: { caller }, body }) => {
    const thread = readPart(aName, req.param('id'), 'chat id');
    const turn = (await findRunningTurn(caller, thread)) ?? (await findLastUpdatedTurn(caller, thread));
    return turn && isWorthReplaying(turn) ? reply(caller, req.raw, async () => turn.runId) : body(null, 204);
  });

  return routes;
}
