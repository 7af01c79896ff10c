import { tool } from 'ai';
import { expect, test } from 'vitest';
import { createTeam, specialist } from 'xstate-signalbox';
import { modelCoordinator } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { startModel } from './servers/start-model.js';
import { digestFor, planOf, soloTeam, TICKET } from './teams.js';

const resultOf = async (options) => (await soloTeam(options).run(TICKET)).results[0];
const count = (value, key) => JSON.stringify(value).split(`"${key}"`).length - 1;
const fieldsOf = (length, field) =>
  z.object(Object.fromEntries(Array.from({ length }, (_, index) => [`f${index}`, field])));
const search = tool({
  inputSchema: z.object({ page: z.int() }),
  execute: ({ page }) => `Page ${page}.`.repeat(300),
});
const searching = (page) => ({ calls: [['search', { page }]] });

test('a tool loop marks its system prompt, and its last two turns once they are long enough to cache', async () => {
  const { model, requests } = await startModel('anthropic', [searching(1), searching(2), 'None.']);
  await resultOf({ model, tools: { search } });

  const marks = requests.map(({ body }) =>
    [body.system, ...body.messages].map((part) => count(part, 'cache_control')),
  );
  expect(marks).toEqual([
    [1, 0],
    [1, 1, 0, 1],
    [1, 0, 0, 1, 0, 1],
  ]);
});

test('a specialist with no tools does not pay to cache a brief that it sends once', async () => {
  const { model, requests } = await startModel('anthropic', 'None.');
  await resultOf({ model });

  expect(count(requests[0].body.system, 'cache_control')).toBe(1);
  expect(count(requests[0].body.messages, 'cache_control')).toBe(0);
});

test('plans begin with the same marked text: the roster, and then the task', async () => {
  const again = (id) => planOf([digestFor('reader', { id })], { next: 'digest' });
  const { model, requests } = await startModel('anthropic', [
    again('a'),
    again('b'),
    planOf([], { answer: 'No.' }),
  ]);
  const reader = specialist({ description: 'Reads code', execute: () => 'Two readers.' });
  await createTeam({
    name: 'release',
    coordinator: modelCoordinator({ model }),
    specialists: { reader },
  }).run(TICKET);

  const marked = requests.map(({ body }) =>
    body.messages[0].content.filter((part) => part.cache_control).map(({ text }) => text.trim()),
  );
  const [roster, task] = ['Specialists:\n- reader: Reads code', `Ticket:\n${TICKET}`];
  expect(marked).toEqual([[roster], [roster, task], [roster, task]]);
  expect(requests[2].prompt).toContain('Two readers.');
});

test('a server that refuses the marks is asked without them from then on', async () => {
  const { model, requests } = await startModel('anthropic', ({ body }) =>
    count(body, 'cache_control')
      ? { status: 400, text: 'cache_control: Extra inputs are not permitted' }
      : 'None.',
  );

  expect(await resultOf({ model })).toMatchObject({ output: 'None.' });
  expect(await resultOf({ model })).toMatchObject({ output: 'None.' });
  expect(requests).toHaveLength(3);
});

test.each([
  ['optional', z.string().optional(), undefined],
  ['nullable', z.string().nullable(), null],
])('a response schema with 20 %s fields has 16 unions and every field', async (_, field, omitted) => {
  const { model, requests } = await startModel('anthropic', ['Soon.', '{"f19":"a"}']);
  const { output } = await resultOf({ model, outputSchema: fieldsOf(20, field) });

  expect(count(requests[1].schema, 'anyOf')).toBe(16);
  expect(Object.keys(requests[1].schema.properties)).toHaveLength(20);
  expect([output.f0, output.f19]).toEqual([omitted, 'a']);
});

test('tools are strict only as far as the limit of unions allows', async () => {
  const wide = tool({ inputSchema: fieldsOf(10, z.string().optional()), strict: true, execute: () => 'ok' });
  const { model, requests } = await startModel('anthropic', 'None.');
  await resultOf({ model, tools: { first: wide, second: wide } });

  expect(requests[0].body.tools.slice(0, 2).map(({ strict }) => strict)).toEqual([true, undefined]);
});
