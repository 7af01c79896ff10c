import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listRuns, memoryStore } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { INNER, openShop, serve } from './serve-shop.js';

const SEED = Number(process.env.FUZZ_SEED ?? 14);
const SESSIONS = Number(process.env.FUZZ_SESSIONS ?? 20);
const USERS = ['ann', 'bob'];
/** Stands for the id of a run, which is known only when the request is sent. */
const RUN = 'RUN_ID';
/** Stands for a word that only the sender's scope may ever read. */
const SECRET = 'OWN_SECRET';

const oddText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom(
    '',
    ' ',
    '__proto__',
    'constructor',
    '\0',
    '\ud800',
    '%',
    '"',
    '*',
    'a'.repeat(300),
    '\n\ndata: {}\n\n',
  ),
);
const junk = fc.oneof(oddText, fc.jsonValue({ maxDepth: 2 }), fc.constant(undefined));
/** Most values are valid, so that requests get past the first check. */
const mostly = (valid, other = junk) => fc.oneof({ arbitrary: valid, weight: 9 }, other);
const oneOf = (...values) => mostly(fc.constantFrom(...values));
const text = oneOf(
  ...['my order', 'refund it', 'which one', 'break it'].map((words) => `${words} ${SECRET}`),
);
const thread = oneOf('t1', 't2');

const part = mostly(
  fc.oneof(
    fc.record({ type: oneOf('text'), text }),
    fc.record({
      type: oneOf('file'),
      mediaType: oneOf('image/png'),
      filename: junk,
      url: oneOf('data:;base64,AQID'),
    }),
  ),
);
const approval = fc.record({
  id: oneOf(`${RUN}:q1`),
  approved: oneOf(true, false),
  reason: oneOf(undefined, 'no'),
});
const approvalPart = fc.record({ type: oneOf('dynamic-tool'), state: oneOf('approval-responded'), approval });
const message = fc.oneof(
  fc.record({
    id: oneOf('m1', 'm2'),
    role: oneOf('user'),
    parts: mostly(fc.array(part, { minLength: 1, maxLength: 2 })),
  }),
  fc.record({ role: oneOf('assistant'), parts: fc.tuple(approvalPart) }),
);
const encoded = oddText.map((value) => encodeURIComponent(value.toWellFormed()));
const id = mostly(fc.constant(RUN), fc.oneof(encoded, fc.constantFrom('%', '%E0%A4%A', '..')));
const ofRun = (end) => id.map((runId) => `/runs/${runId}${end}`);
const query = fc
  .dictionary(
    fc.constantFrom('scope', 'team', 'thread', 'status', 'stalled', 'text', 'limit', 'cursor'),
    mostly(fc.constantFrom('ann', 't1', 'waiting', 'true', 'refund', '1', '[9e15,"ann","a"]'), oddText),
    { maxKeys: 2 },
  )
  .map((fields) => `/runs?${new URLSearchParams(fields)}`);
const task = fc.oneof(
  text,
  fc.record({ ticket: text, attachments: oneOf({ a: 1 }), history: oneOf(undefined) }),
);
const get = (name, path) => fc.record({ name: fc.constant(name), method: fc.constant('GET'), path });
const post = (name, path, fields) =>
  fc.record({ name: fc.constant(name), method: fc.constant('POST'), path, body: mostly(fc.record(fields)) });
const routes = [
  post('start', fc.constant('/runs'), { task, thread, route: oneOf(undefined, 'fast'), metadata: junk }),
  get('list', query),
  get('describe', ofRun('')),
  get('events', ofRun('/events')),
  post('answer', ofRun('/answers'), { id: oneOf('q1'), answer: oneOf(true, 'yes') }),
  post('steer', ofRun('/steer'), { text }),
  post('cancel', ofRun('/cancel'), {}),
  post('chat', fc.constant('/chat'), {
    id: thread,
    messages: mostly(fc.array(mostly(message), { minLength: 1, maxLength: 2 })),
    trigger: oneOf('submit-message', 'regenerate-message'),
    messageId: oneOf(undefined),
  }),
  get(
    'reconnect',
    mostly(fc.constant('t1'), encoded).map((chat) => `/chat/${chat}/stream`),
  ),
];
const request = fc.record({
  route: fc.oneof(...routes),
  run: fc.nat(),
  otherMethod: mostly(fc.constant(undefined), fc.constantFrom('PUT', 'DELETE', 'OPTIONS')),
  cutBodyAt: mostly(fc.constant(undefined), fc.nat(40)),
  headers: fc.record({
    user: mostly(fc.constantFrom(...USERS), fc.constant('')),
    role: fc.constantFrom('', 'manager', 'manager', 'inspector'),
    'content-type': mostly(fc.constant('application/json'), fc.string()),
    'last-event-id': mostly(fc.constantFrom('', '3', '99999'), fc.string()),
    'idempotency-key': mostly(fc.constantFrom('k1', 'k2', 'k3'), fc.string()),
  }),
});

// A request that hangs fails the test by its timeout, because every response is read to its end.
test.each([
  ['memory', memoryStore],
  ['SQLite', () => sqliteStore(':memory:')],
])('on %s, no request gets a 500, hangs, or shows what its caller may not see', async (_name, openStore) => {
  const succeeded = new Set();
  const session = fc.asyncProperty(fc.array(request, { minLength: 20, maxLength: 30 }), async (requests) => {
    const { team, store } = openShop({ store: await openStore() });
    const { fetch } = serve(team);
    for (const scope of USERS)
      for (const words of ['my order', 'refund it'])
        await team.run(`${words} secret_of_${scope}`, { scope, thread: 't1' });

    for (const { route, run, otherMethod, cutBodyAt, headers } of requests) {
      const { runs } = await listRuns(store);
      const fill = (template) =>
        template
          ?.replaceAll(RUN, runs[run % runs.length].runId)
          .replaceAll(SECRET, `secret_of_${headers.user}`);
      const body = fill(JSON.stringify(route.body))?.slice(0, cutBodyAt);
      const response = await fetch(fill(route.path), { method: otherMethod ?? route.method, headers, body });
      const reply = await response.text();

      expect(response.status).toBeLessThan(500);
      if (response.ok) succeeded.add(route.name);
      else {
        expect(JSON.parse(reply)).toEqual({ code: expect.any(String), message: expect.any(String) });
        expect((await listRuns(store)).runs).toHaveLength(runs.length);
      }
      for (const user of USERS) if (user !== headers.user) expect(reply).not.toContain(`secret_of_${user}`);
      for (const { scope, runId } of runs)
        if (scope !== headers.user) expect(reply).not.toContain(`"runId":"${runId}"`);
      if (headers.role !== 'inspector') expect(reply).not.toMatch(new RegExp(`${INNER}|legacy_total`));
    }
    for (const { runId, scope } of (await listRuns(store)).runs)
      await team.attach(runId, { scope }).outcome();
    await store.close?.();
  });
  await fc.assert(session, { seed: SEED, numRuns: SESSIONS });
  expect(succeeded.size).toBe(routes.length);
});
