import { describe, expect, test } from 'vitest';
import { createTeam, file, specialist } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { providers, startModel } from './servers/start-model.js';
import { digestFor, planOf, TICKET } from './teams.js';

const doing = (execute) => specialist({ description: 'Reads code', execute });
const pair = { researcher: doing(() => 'Two readers.'), writer: doing(() => 'Hold the release.') };
const lead = (options, specialists = pair) =>
  createTeam({ name: 'release', coordinator: modelCoordinator(options), specialists });
const good = planOf([digestFor('researcher')]);
const goodText = JSON.stringify(good.json);

describe.each(providers)('through the %s provider', (provider) => {
  test('a team of two plans in one call, chains its work and synthesizes', async () => {
    const delegate = [
      digestFor('researcher', { id: '', inputs: [] }),
      digestFor('writer', { inputs: ['researcher'] }),
    ];
    const { model, requests } = await startModel(provider, [
      planOf(delegate, { route: 'deep' }),
      'Billing reads it.',
      'Draft: hold.',
      'Do not ship.',
    ]);
    const price = { input: 2, output: 10 };
    const outcome = await lead(
      { model, price, instructions: 'Be terse.' },
      {
        researcher: modelSpecialist({ model, price, description: 'Finds facts' }),
        writer: modelSpecialist({ model, price, description: 'Writes notes' }),
      },
    ).run(TICKET);

    expect(outcome).toMatchObject({ status: 'completed', output: 'Do not ship.', route: 'deep' });
    expect(outcome.usage).toEqual({
      inputTokens: 400,
      outputTokens: 40,
      totalTokens: 440,
      cost: expect.closeTo(0.0012, 8),
    });
    const [plan, , writing, synthesis] = requests;
    expect(plan.schema.properties.delegate.items.properties.handoff.properties.to.enum).toEqual([
      'researcher',
      'writer',
    ]);
    expect(plan.prompt).toContain('researcher: Finds facts');
    expect(plan.system).toContain('Be terse.');
    expect(writing.prompt).toContain('<data input="researcher">\nBilling reads it.\n</data>');
    expect(synthesis.prompt).toMatch(/<data result="writer".*>\nDraft: hold\.\n<\/data>/);
  });

  test('an object where a string belongs gets one repair that names the field', async () => {
    const garbled = planOf([{ ...digestFor('researcher'), problemStatement: { text: 'Find readers' } }]);
    const { model, requests } = await startModel(provider, [garbled, good]);
    const outcome = await lead({ model }).run(TICKET);

    expect(outcome.status).toBe('completed');
    expect(requests).toHaveLength(2);
    expect(requests[1].prompt).toContain('delegate[0].problemStatement');
    expect(requests[1].prompt).toContain('"problemStatement":{"text":"Find readers"}');
    expect(requests[1].prompt).not.toContain('[object Object]');
  });

  test('a lazy brief is refused by field, and no specialist is called', async () => {
    const lazy = {
      ...digestFor('researcher', { deliverable: 'the result' }),
      problemStatement: 'look into it',
      acceptanceCriteria: ['N/A'],
      decisions: [],
    };
    const { model, requests } = await startModel(provider, planOf([lazy]));
    const outcome = await lead({ model }).run(TICKET);

    expect(outcome).toMatchObject({ status: 'blocked', results: [], usage: { totalTokens: 330 } });
    expect(requests[1].prompt).toMatch(/empty at delegate\[0\]/);
  });

  test('a misspelt name gets the roster, and the clear forms resolve', async () => {
    const { model, requests } = await startModel(provider, [
      planOf([digestFor('reseacher')]),
      planOf([digestFor(' Researcher '), digestFor(['writer'])]),
      'Done.',
    ]);
    const outcome = await lead({ model }).run(TICKET);

    expect(requests[1].prompt).toMatch(/unknown-target.*researcher.*writer/);
    expect(outcome.results.map((result) => result.specialist)).toEqual(['researcher', 'writer']);
  });

  test.each([
    ['a fence', `\`\`\`json\n${goodText}\n\`\`\``],
    ['reasoning', `<think>Perhaps {"answer": "yes"}, or {"delegate": [</think>\n${goodText}`],
    ['prose', `Here is my plan [1]:\n${goodText}\nTell me {if} it helps.`],
  ])('a plan wrapped in %s needs no repair', async (_, text) => {
    const { model, requests } = await startModel(provider, [text]);
    expect(await lead({ model }).run(TICKET)).toMatchObject({ status: 'completed', output: 'Two readers.' });
    expect(requests).toHaveLength(1);
  });

  test.each([
    ['cut-off JSON', goodText.slice(0, -70)],
    ['a length cut', { text: goodText, end: 'length' }],
    ['null', 'null'],
    ['prose', 'I would ask the researcher.'],
    ['nothing', { text: '' }],
  ])('%s is repaired twice at most, and every try is paid for', async (_, bad) => {
    const mended = await startModel(provider, [bad, good]);
    expect(await lead({ model: mended.model }).run(TICKET)).toMatchObject({
      status: 'completed',
      usage: { totalTokens: 220 },
    });

    const hopeless = await startModel(provider, () => bad);
    expect(await lead({ model: hopeless.model }).run(TICKET)).toMatchObject({
      status: 'blocked',
      usage: { totalTokens: 330 },
    });
  });

  test('links stay in the results byte for byte when the synthesis says only "done"', async () => {
    const links = ['https://example.com/a?x=1&y=%20', 'https://example.com/b#<c>', 'https://example.com/ü'];
    const { model } = await startModel(provider, [
      planOf([digestFor('researcher'), digestFor('writer')]),
      'done',
    ]);
    const outcome = await lead({ model }, { ...pair, researcher: doing(() => links) }).run(TICKET);

    expect(outcome.output).toBe('done');
    expect(outcome.results[0].output).toEqual(links);
  });

  test('seven results of 30 kB keep to the cap with their cuts marked, and stay whole in the outcome', async () => {
    const delegate = Array.from('abcdefg', (id) => digestFor('researcher', { id }));
    const { model, requests } = await startModel(provider, [planOf(delegate), 'Summary.']);
    const outcome = await lead({ model }, { researcher: doing(() => 'x'.repeat(30_000)) }).run(TICKET);

    expect(requests[1].prompt.length).toBeLessThan(40_200);
    expect(requests[1].prompt.match(/\[cut: \d+ of 30000 characters\]/g)).toHaveLength(7);
    expect(outcome.results.map(({ output }) => output.length)).toEqual(Array(7).fill(30_000));
  });

  test('a 400 fails the run with its cause, and is not retried', async () => {
    const { model, requests } = await startModel(provider, { status: 400, text: 'Invalid schema' });
    const outcome = await lead({ model }).run(TICKET);

    expect(outcome).toMatchObject({
      status: 'failed',
      reason: { message: expect.stringContaining('HTTP 400: Invalid schema') },
    });
    expect(requests).toHaveLength(1);
  });

  test('a synthesis that is cut off is not the output', async () => {
    const both = planOf([digestFor('researcher'), digestFor('writer')]);
    const { model } = await startModel(provider, [both, { text: 'You should sh', end: 'length' }]);
    const outcome = await lead({ model }).run(TICKET);

    expect(outcome).toMatchObject({
      status: 'failed',
      reason: { code: 'model-cut-off' },
      usage: { totalTokens: 220 },
    });
    expect(outcome.results).toHaveLength(2);
  });

  test('a conflict is decided by the model, and the synthesis hears the decision', async () => {
    const objector = doing(({ send }) => {
      send({ type: 'signal.conflict', summary: 'The column is in use', evidence: ['export.sql:12'] });
      return 'In use.';
    });
    const { model, requests } = await startModel(provider, [
      good,
      { json: { decision: 'Keep the column.' } },
      'Hold.',
    ]);
    const outcome = await lead({ model }, { researcher: objector }).run(TICKET);

    expect(outcome).toMatchObject({
      status: 'completed',
      output: 'Hold.',
      conflicts: [{ decision: 'Keep the column.' }],
    });
    expect(requests[1].prompt).toMatch(/<data conflict="undecided" from="researcher">\n.*export\.sql:12/);
    expect(requests[2].prompt).toContain('Keep the column.');
  });

  test('with verify, an unmet criterion earns a second pass that is told of it', async () => {
    const again = planOf([{ ...digestFor('researcher'), decisions: ['Search the billing repository too'] }]);
    const { model, requests } = await startModel(provider, [
      good,
      { json: { unmet: ['Names files'] } },
      again,
      { json: { unmet: [] } },
    ]);
    const outcome = await lead({ model, verify: true }).run(TICKET);

    expect(outcome).toMatchObject({ status: 'completed', output: 'Two readers.' });
    expect(requests[2].prompt).toContain('unmet="Names files"');
  });
});

test.each([
  [{ answer: 'Yes.' }, { status: 'completed', output: 'Yes.' }],
  [
    { cannotProceed: 'No diff was given.' },
    { status: 'blocked', reason: { message: expect.stringContaining('No diff') } },
  ],
])('a plan with no delegations and %o ends the run', async (fields, expected) => {
  const { model } = await startModel('compatible', [planOf([], fields)]);
  expect(await lead({ model }).run(TICKET)).toMatchObject(expected);
});

test('a model that plans for ever stops when the rounds are spent', async () => {
  let round = 0;
  const { model } = await startModel('compatible', ({ schema }) =>
    schema
      ? planOf([digestFor(round++ % 2 ? 'writer' : 'researcher', { id: `try${round}` })], { next: 'digest' })
      : 'So far.',
  );
  const outcome = await lead({ model }).run(TICKET, { maxRoute: 'standard' });

  expect(outcome.status).toBe('partial');
  expect(outcome.results).toHaveLength(3);
});

test('a model that cannot word a decision leaves the conflict undecided', async () => {
  const objector = doing(({ send }) =>
    send({ type: 'signal.conflict', summary: 'In use', evidence: ['a.sql'] }),
  );
  const { model } = await startModel('compatible', [good, 'Hmm.', 'Hmm.', 'Hmm.']);
  const outcome = await lead({ model }, { researcher: objector }).run(TICKET, { maxRoute: 'standard' });

  expect(outcome).toMatchObject({ status: 'blocked', usage: { totalTokens: 440 } });
});

test('attachments are shown by name and excerpt, and a single result passes as it is', async () => {
  const { model, requests } = await startModel('compatible', [good]);
  const team = lead({ model }, { researcher: doing(() => ({ readers: 2 })) });
  const outcome = await team.run({ ticket: TICKET, attachments: { diff: 'd'.repeat(500_000), tag: 'v4.2' } });

  expect(outcome.output).toEqual({ readers: 2 });
  expect(requests[0].prompt).toMatch(/<data attachment="diff">\nd+\n\[cut: \d+ of 500000 characters\]/);
  expect(requests[0].prompt).toContain('<data attachment="tag">\nv4.2\n');
  expect(requests[0].prompt.length).toBeLessThan(1500);
});

test('an earlier run of the scope is recalled as quoted data', async () => {
  const { model, requests } = await startModel('compatible', good);
  const team = lead({ model });
  await team.run(TICKET, { scope: 'ada', runId: 'first' });
  await team.run(TICKET, { scope: 'ada' });

  expect(requests[1].prompt).toMatch(/<data recall=.* run="first">\n.*Migration 0042/);
});

test('each route has its own model and price', async () => {
  const small = await startModel('compatible', [
    planOf([digestFor('researcher'), digestFor('writer')], { route: 'deep' }),
  ]);
  const large = await startModel('anthropic', ['Hold.']);
  const free = { input: 0, output: 0 };
  const outcome = await lead({
    model: { fast: small.model, standard: small.model, deep: large.model },
    price: { fast: free, standard: free, deep: { input: 10_000, output: 0 } },
  }).run(TICKET, { route: 'fast' });

  expect(outcome).toMatchObject({ output: 'Hold.', usage: { cost: 1 } });
});

test.each([
  [{}, /model/],
  [{ model: () => {} }, /model must be an AI SDK language model/],
  [{ model: { fast: 'a', standard: 'b' } }, /model\.deep/],
  [{ model: 'a', price: { input: -1, output: 1 } }, /input must be at least 0/],
  [{ model: 'a', system: 'Be terse.' }, /no field named system/],
  [{ model: 'a', synthesize: true }, /synthesize/],
  [{ model: 'a', outputSchema: { type: 'object' } }, /outputSchema must be a Standard Schema/],
])('the options %o are refused by name', (options, message) => {
  expect(() => modelCoordinator(options)).toThrow(message);
});

test.each([
  ['blanks', ''],
  ['nulls', null],
])(
  'a plan that fills what it does not need with %s passes, and a shallower route is ignored',
  async (_, blank) => {
    const digest = { ...digestFor('researcher', { id: blank, inputs: [blank] }), decisions: [blank] };
    const { model } = await startModel('compatible', [
      planOf([digest], { route: 'fast', answer: blank, cannotProceed: blank }),
    ]);

    expect(await lead({ model }).run(TICKET)).toMatchObject({ status: 'completed', route: 'standard' });
  },
);

describe.each(providers)('the output through the %s provider', (provider) => {
  const outputSchema = z.object({ ship: z.boolean(), tags: z.string().transform((tags) => tags.split(',')) });
  const verdict = { ship: false, tags: 'billing,sql' };
  const both = planOf([digestFor('researcher'), digestFor('writer')]);

  test.each([
    ['a synthesis', [both, { json: verdict }], pair],
    ['a repaired synthesis', [both, { json: { ship: 'no' } }, { json: verdict }], pair],
    ['a direct answer', [planOf([], { answer: JSON.stringify(verdict) })], pair],
    ['a direct answer given as an object', [planOf([], { answer: verdict })], pair],
    ['a direct answer in prose', [planOf([], { answer: 'Do not ship.' }), { json: verdict }], pair],
    ['a single result that fits', [good], { researcher: doing(() => verdict) }],
    ['a single result that does not fit', [good, { json: verdict }], pair],
  ])('of %s goes through outputSchema once', async (_, script, specialists) => {
    const { model, requests } = await startModel(provider, script);
    const outcome = await lead({ model, outputSchema }, specialists).run(TICKET);

    expect(outcome).toMatchObject({ status: 'completed', output: { ship: false, tags: ['billing', 'sql'] } });
    expect(requests).toHaveLength(script.length);
    expect(requests.at(-1).system).toContain('"ship"');
  });

  test('fails the run if it never fits outputSchema', async () => {
    const { model } = await startModel(provider, [planOf([], { answer: 'No.' }), 'No.', 'No.']);

    expect(await lead({ model, outputSchema }).run(TICKET)).toMatchObject({
      status: 'failed',
      reason: { code: 'invalid-output' },
    });
  });

  test("is the model's wording of a single result with synthesize: 'always'", async () => {
    const { model, requests } = await startModel(provider, [good, 'Two queries still read it.']);

    expect((await lead({ model, synthesize: 'always' }).run(TICKET)).output).toBe(
      'Two queries still read it.',
    );
    expect(requests[1].prompt).toContain('Two readers.');
  });
});

test('a single result is not emptied by a schema that has none of its fields', async () => {
  const { model } = await startModel('compatible', [good, { json: { note: 'Two readers.' } }]);
  const outputSchema = z.object({ note: z.string().optional() });
  const team = lead({ model, outputSchema }, { researcher: doing(() => ({ readers: 2 })) });

  expect((await team.run(TICKET)).output).toEqual({ note: 'Two readers.' });
});

test('a loosely written name resolves, as a specialist and as an input', async () => {
  const { model } = await startModel('compatible', [
    planOf([digestFor('The Researcher'), digestFor('`writer`', { inputs: ['The Researcher'] })]),
    'Hold.',
  ]);
  const { results } = await lead({ model }).run(TICKET);

  expect(results.map(({ digest }) => digest.handoff)).toMatchObject([
    { to: 'researcher' },
    { to: 'writer', inputs: ['researcher'] },
  ]);
});

test('a second plan is told what failed work did, what is spent, and the budget', async () => {
  const researcher = doing(async ({ step }) => {
    for (let page = 0; page < 100; page++)
      await step(`page ${page}`, () => 'x'.repeat(500), { name: 'search' });
    await step('refund', () => 'Refunded.', { input: { order: 1142 } });
    throw new Error('The mail server is down.');
  });
  const { model, requests } = await startModel('compatible', [
    planOf([digestFor('researcher'), digestFor('writer')], { next: 'digest' }),
    planOf([], { answer: 'Refunded.' }),
  ]);
  const price = { input: 1000, output: 0 };
  await lead({ model, price }, { ...pair, researcher }).run(TICKET, {
    budget: { totalTokens: 5000, cost: 2 },
  });

  expect(requests[1].prompt).toContain(
    '<data action="refund" by="researcher" delegation="failed">\n{"input":{"order":1142},"output":"Refunded."}',
  );
  expect(requests[1].prompt).toContain(
    'spent 110 tokens at a cost of 0.1. Its whole budget is 5000 tokens, a cost of 2',
  );
});

test("the coordinator is told a file's name, type and size, and never its bytes", async () => {
  const scan = file(new Uint8Array(2048), { mediaType: 'image/png', filename: 'scan.png' });
  const { model, requests } = await startModel('compatible', [good, 'Done.']);
  const team = lead({ model, synthesize: 'always' }, { researcher: doing(() => ({ scan })) });
  await team.run({ ticket: TICKET, attachments: { scan, link: `data:application/pdf;base64,${scan.data}` } });

  expect(requests[0].prompt).toContain('<data attachment="scan">\nscan.png (image/png, 2.0 kB)');
  expect(requests[0].prompt).toContain('<data attachment="link">\nfile (application/pdf, 2.0 kB)');
  expect(requests[1].prompt).toContain('{"scan":"scan.png (image/png, 2.0 kB)"}');
  expect(JSON.stringify(requests.map(({ body }) => body))).not.toContain('AAAA');
});

describe('after the mistakes that a small model makes in a plan', () => {
  const inputsOf = ({ schema }) =>
    schema.properties.delegate.items.properties.handoff.properties.inputs.items;
  const inventing = planOf([digestFor('researcher', { id: 'facts', inputs: ['the release notes'] })]);

  test('the try after an invented input can name only what exists or is in the roster', async () => {
    const { model, requests } = await startModel('compatible', [inventing, good]);
    const outcome = await lead({ model }).run({ ticket: TICKET, attachments: { diff: '+DROP' } });

    expect(outcome.status).toBe('completed');
    expect(requests.map(inputsOf)).toEqual([
      { type: 'string' },
      { type: 'string', enum: ['facts', 'diff', 'researcher', 'writer'] },
    ]);
  });

  test('inputs stay free text if a provider might refuse a name in an enum', async () => {
    const { model, requests } = await startModel('compatible', [inventing, good]);
    await lead({ model }).run({ ticket: TICKET, attachments: { 'the "old" diff': '+DROP' } });

    expect(inputsOf(requests[1])).toEqual({ type: 'string' });
  });

  test('a delegation that lists itself as an input runs without it', async () => {
    const plan = planOf([digestFor('researcher', { inputs: ['Researcher', 'diff'] })]);
    const { model } = await startModel('compatible', [plan]);
    const researcher = doing(({ inputs }) => Object.keys(inputs));
    const outcome = await lead({ model }, { researcher }).run({
      ticket: TICKET,
      attachments: { diff: '+DROP' },
    });

    expect(outcome).toMatchObject({ status: 'completed', output: ['diff'] });
  });

  test('empty fields get advice on what to write, and hide no other fault', async () => {
    const blank = planOf([
      { ...digestFor('researcher', { deliverable: '', inputs: ['notes'] }), acceptanceCriteria: [] },
    ]);
    const { model, requests } = await startModel('compatible', [blank, good]);
    await lead({ model }).run(TICKET);

    expect(requests[1].prompt).toContain('Say what must come back');
    expect(requests[1].prompt).toContain('Give at least one condition');
    expect(requests[1].prompt).toContain('unknown-input');
  });

  test('a plan that was cut off is not shown again, and the request for a shorter one is not quoted data', async () => {
    const { model, requests } = await startModel('compatible', [
      { text: goodText.slice(0, -30), end: 'length' },
      good,
    ]);
    const outcome = await lead({ model }).run(TICKET);

    expect(outcome.status).toBe('completed');
    expect(requests[1].prompt).toContain('write a shorter plan');
    expect(requests[1].prompt).not.toMatch(/Migration 0042|<\/data>/);
  });
});
