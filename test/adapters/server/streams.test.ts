import { expect, test } from 'vitest';
import { manualClock } from 'xstate-signalbox/testing';
import { teamOf, tick } from '../../teams.js';
import { deferred, eventually, openShop, parseEvents, refusalOf, serve } from './serve-shop.js';

const PIECES = 200;
const pieceOf = (index) => `${index} `.padEnd(10_000, '.');

/** Writes 2 MB when it is told to, and counts the events that its followers take. */
function talkativeTeam() {
  const go = deferred();
  const clock = manualClock();
  const team = teamOf(
    { clerk: () => 'done' },
    {
      clock,
      async synthesize({ write }) {
        await go.promise;
        for (let index = 0; index < PIECES; index++) {
          write(pieceOf(index));
          await clock.advance(200);
        }
        return Array.from({ length: PIECES }, (_, index) => pieceOf(index)).join('');
      },
    },
  );
  const followers = { open: 0, characters: 0 };
  const attach = (...args) => {
    const run = team.attach(...args);
    async function* events(options) {
      followers.open++;
      try {
        for await (const event of run.events(options)) {
          followers.characters += event.text?.length ?? 0;
          yield event;
        }
      } finally {
        followers.open--;
      }
    }
    return { ...run, events };
  };
  return { team: { ...team, attach }, followers, go: go.resolve };
}

test.each([
  ['events', (runId) => `/runs/${runId}/events`, ({ type, text }) => (type === 'output.delta' ? text : '')],
  ['chat', () => '/chat/t/stream', ({ delta }) => delta ?? ''],
])(
  'a slow reader of %s is not followed for, stops nothing, and misses nothing',
  async (_name, pathOf, textOf) => {
    const { team, followers, go } = talkativeTeam();
    const ann = serve(team).as('ann');
    const run = await team.start('my order', { scope: 'ann', thread: 't' });
    const { body } = await ann.get(pathOf(run.runId));
    const reader = body.getReader();
    await reader.read();
    go();
    const { output } = await run.outcome();
    await tick();
    expect(followers.open).toBe(0);
    expect(followers.characters).toBeLessThan(300_000);

    reader.releaseLock();
    const text = parseEvents(await new Response(body.pipeThrough(new TransformStream())).text())
      .map(textOf)
      .join('');
    expect(text === output).toBe(true);
  },
);

test('a reader that leaves frees its stream and its follower, and the run goes on', async () => {
  const { team, followers, go } = talkativeTeam();
  const { fetch } = serve(team, { limits: { streams: 1 } });
  const run = await team.start('my order', { scope: 'ann' });
  const open = (signal) => fetch(`/runs/${run.runId}/events`, { headers: { user: 'ann' }, signal });

  const reader = (await open()).body.getReader();
  await reader.read();
  expect(await refusalOf(open())).toBe('429 too-many-streams');
  await reader.cancel();

  const leaving = new AbortController();
  const reading = (await open(leaving.signal)).text();
  await eventually(() => followers.open).toBe(1);
  leaving.abort();
  await reading;
  await eventually(() => followers.open).toBe(0);

  await open(AbortSignal.abort());
  expect((await open()).status).toBe(200);
  go();
  expect((await run.outcome()).status).toBe('completed');
});

test('a chat message past the limit of streams starts nothing, and a refused one holds no stream', async () => {
  const { team } = openShop();
  const { as, fetch } = serve(team, { limits: { streams: 1 } });
  const ann = as('ann');
  const say = (text) =>
    ann.post('/chat', { id: 'c', messages: [{ role: 'user', parts: [{ type: 'text', text }] }] });
  const { runId } = await team.run('my order', { scope: 'ann' });
  expect(await refusalOf(say('a'.repeat(2_000_000)))).toBe('413 limit-exceeded');
  expect((await fetch(`/runs/${runId}/events`, { method: 'HEAD', headers: { user: 'ann' } })).status).toBe(
    405,
  );
  expect((await ann.get(`/runs/${runId}/events`)).status).toBe(200);
  expect(await refusalOf(say('my order'))).toBe('429 too-many-streams');
  expect((await ann.json('/runs')).runs).toHaveLength(1);
});
