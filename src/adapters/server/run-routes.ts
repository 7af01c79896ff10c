import { Hono } from 'hono';
import * as z from 'zod/mini';
import { ROUTES } from '../../routes/route.js';
import { aName } from '../../runtime/run-options.js';
import type { ListRunsOptions } from '../../runtime/store/list-runs.js';
import { SignalboxError } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import type { Caller, CallerEnv } from './caller.js';
import { readPart } from './read-request.js';
import { type StreamFormat, streamRun } from './stream-run.js';
import { visibleEvent, visibleQuestions, visibleReason, visibleSummary } from './visible.js';

/** The runtime checks these values, and its messages name what is wrong. */
const someJson = z.custom<Json>((value) => value !== undefined, 'is missing');
const wholeNumber = z.pipe(
  z.string().check(z.regex(/^\d{1,15}$/, 'must be a whole number')),
  z.transform(Number),
);

const startSchema = z.strictObject({
  task: someJson,
  thread: z.optional(aName),
  route: z.optional(z.enum(ROUTES)),
  metadata: z.optional(someJson),
});
const answerSchema = z.strictObject({ id: aName, answer: someJson });
const steerSchema = z.strictObject({ text: z.string() });
const cancelSchema = z.strictObject({});
/** Other parameters are left for `authorize`, which may read a token from the query. */
const listSchema = z.object({
  thread: z.optional(z.string()),
  status: z.optional(z.string()),
  stalled: z.optional(
    z.pipe(
      z.enum(['true', 'false']),
      z.transform((text) => text === 'true'),
    ),
  ),
  text: z.optional(z.string()),
  limit: z.optional(wholeNumber),
  cursor: z.optional(z.string()),
});

export function runRoutes(): Hono<CallerEnv> {
  const routes = new Hono<CallerEnv>();

  routes.post('/', async ({ req, var: { caller, sent }, json }) => {
    const { task, ...options } = readPart(startSchema, sent);
    const key = readPart(z.optional(aName), req.header('idempotency-key'), 'Idempotency-Key');
    const runId = key && (await caller.runIdFor('key', key));
    return json({ runId: await caller.start(task, { ...options, runId }) }, 202);
  });

  routes.get('/', async ({ req, var: { caller }, json }) => {
    const query = readPart(listSchema, req.query(), 'query');
    const { runs, cursor } = await caller.list(query as ListRunsOptions);
    return json({ runs: runs.map((run) => visibleSummary(run, caller)), cursor });
  });

  routes.get('/:id', async ({ req, var: { caller }, json }) => {
    const { handle, readEvents } = await caller.open(req.param('id'));
    const description = await handle.describe();
    const last = hasEnded(description.status) ? (await readEvents()).at(-1) : undefined;
    const outcome = last?.type === 'run.finished' ? last.outcome : undefined;
    return json({
      ...visibleSummary(description, caller),
      questions: await visibleQuestions(description.questions, caller),
      ...(outcome && { output: outcome.output, reason: visibleReason(outcome, caller) }),
    } as object);
  });

  routes.get('/:id/events', async ({ req, var: { caller }, body }) => {
    const given = req.header('last-event-id') || req.query('after') || '0';
    const after = readPart(wholeNumber, given, 'Last-Event-ID');
    const { summary, handle, readEvents } = await caller.open(req.param('id'));
    // `progress` is numbered but not stored, so a cursor may be ahead of the store while the run is running.
    if (after > 0 && summary.status !== 'running') {
      const last = (await readEvents(after - 1)).at(-1);
      if (!last)
        throw new SignalboxError('invalid-options', `The cursor ${after} is past the run's last event.`);
      // An EventSource connects again whenever a stream closes, until it gets this status.
      if (last.seq === after && hasEnded(summary.status)) return body(null, 204);
    }
    const format = eventFormat(caller);
    return streamRun({ run: handle, after, format, request: req.raw, onClose: caller.openStream() });
  });

  routes.post('/:id/answers', async ({ req, var: { caller, sent }, json }) => {
    const { id, answer } = readPart(answerSchema, sent);
    const { handle, readEvents } = await caller.open(req.param('id'));
    await caller.requireAnswerable(await readEvents(), id);
    await handle.answer(id, answer);
    return json({});
  });

  routes.post('/:id/steer', async ({ req, var: { caller, sent }, json }) => {
    const { text } = readPart(steerSchema, sent);
    await caller.steer(req.param('id'), text);
    return json({});
  });

  routes.post('/:id/cancel', async ({ req, var: { caller, sent }, json }) => {
    readPart(cancelSchema, sent);
    await (await caller.open(req.param('id'))).handle.cancel();
    return json({});
  });

  return routes;
}

const hasEnded = (status: string) => status !== 'running' && status !== 'waiting';

/** The first comment sends the headers at once. The last one tells a complete stream from a broken connection. */
function eventFormat(caller: Caller): StreamFormat {
  return {
    start: async () => ':\n\n',
    async event(event) {
      const visible = await visibleEvent(event, caller);
      return visible ? `id: ${event.seq}\ndata: ${JSON.stringify(visible)}\n\n` : '';
    },
    end: async () => ': end\n\n',
    failure: () => '',
  };
}
