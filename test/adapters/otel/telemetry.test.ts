import { context, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { tool } from 'ai';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createActor, toPromise } from 'xstate';
import { file, memoryStore, specialist } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { telemetry } from 'xstate-signalbox/otel';
import { z } from 'zod';
import { startModel } from '../ai/servers/start-model.js';
import { digestFor, planOf, TICKET, teamOf } from '../ai/teams.js';

const exporter = new InMemorySpanExporter();
const open = new Set();
const atStart = new Map();
const onStart = (span) => {
  open.add(span);
  atStart.set(span, { name: span.name, ...span.attributes });
};
const tracker = { onStart, onEnd: (span) => open.delete(span) };
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter), tracker] });
trace.setGlobalTracerProvider(provider);
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

beforeEach(() => exporter.reset());
afterEach(() => {
  vi.restoreAllMocks();
  expect(Array.from(open, ({ name }) => name)).toEqual([]);
});

const spans = () => exporter.getFinishedSpans();
const named = (name) => spans().filter((span) => span.name === name);
const parentOf = (span) =>
  spans().find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId);
const lineOf = (span) => (parentOf(span) ? `${lineOf(parentOf(span))} > ${span.name}` : span.name);
const recorded = () =>
  JSON.stringify(spans().map(({ attributes, events, status }) => [attributes, events, status]));
const sum = (attribute) => spans().reduce((total, span) => total + (span.attributes[attribute] ?? 0), 0);
const usage = () => ({
  inputTokens: sum('gen_ai.usage.input_tokens'),
  outputTokens: sum('gen_ai.usage.output_tokens'),
  cost: sum('signalbox.cost'),
});
const traces = () => new Set(spans().map((span) => span.spanContext().traceId));
const failed = () => spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
const app = provider.getTracer('app');
const inSpan = (name, work, attributes = {}) =>
  app.startActiveSpan(name, { attributes }, async (span) => {
    try {
      return await work();
    } finally {
      span.end();
    }
  });
const audit = {
  problemStatement: 'The schema freeze ends Friday, so audit pending changes.',
  acceptanceCriteria: ['Every destructive statement is listed'],
  recalledContext: '',
  decisions: [],
  handoff: { to: 'db', deliverable: 'An audit' },
};
const doing = (execute) => specialist({ description: 'Reads code', execute });
const never = () => new Promise(() => {});

async function runWithModels(options) {
  const { model } = await startModel('compatible', [
    planOf([digestFor('raeder')]),
    planOf([digestFor('reader')]),
    'Billing reads it.',
  ]);
  const reader = modelSpecialist({ model, description: 'Reads code' });
  await teamOf({ reader }, { coordinator: modelCoordinator({ model }), ...telemetry(options) }).run(TICKET, {
    runId: 'one',
  });
}

test("a run holds its digests and delegations, and they hold the SDK's spans", async () => {
  await runWithModels();

  expect(spans().map(lineOf)).toEqual(
    expect.arrayContaining([
      'invoke_workflow release > plan release > ai.streamText > ai.streamText.doStream',
      'invoke_workflow release > invoke_agent reader > ai.streamText > ai.streamText.doStream',
      'invoke_workflow release > synthesize release',
    ]),
  );
  expect(named('invoke_workflow release')[0].attributes).toMatchObject({
    'gen_ai.operation.name': 'invoke_workflow',
    'gen_ai.workflow.name': 'release',
    'gen_ai.conversation.id': 'one',
    'signalbox.total.input_tokens': 300,
    'signalbox.total.output_tokens': 30,
    'signalbox.status': 'completed',
  });
  expect(named('invoke_agent reader')[0].attributes['signalbox.total.input_tokens']).toBe(100);
  expect(usage()).toEqual({ inputTokens: 300, outputTokens: 30, cost: 0 });
  const [refused, accepted] = named('plan release');
  expect(refused.events[0].attributes).toEqual({ 'signalbox.rejections': ['unknown-target'] });
  expect([refused, accepted].map(({ attributes }) => attributes['signalbox.accepted'])).toEqual([
    false,
    true,
  ]);
});

test('payloads are recorded only on request', async () => {
  const payloads = ['ship today', 'Migration 0042', 'Billing reads it', 'raeder'];
  await runWithModels();
  expect(payloads.filter((text) => recorded().includes(text))).toEqual([]);

  await runWithModels({ recordContent: true });
  expect(payloads.filter((text) => recorded().includes(text))).toEqual(payloads);
});

test('a failure is an error by its code, without its message or the words of a signal', async () => {
  const reader = doing(({ send }) => {
    send({ type: 'signal.confidence', level: 'medium', summary: 'hunter2' });
    throw new Error('hunter2');
  });
  const outcome = await teamOf({ reader }).run(TICKET, telemetry());

  const [span] = named('invoke_agent reader');
  expect(span.attributes['error.type']).toBe(outcome.results[0].error.code);
  expect(span.events.map(({ name }) => name)).toEqual(['signal.routed']);
  expect([span, parentOf(span)].map(({ status }) => status.code)).toEqual([
    SpanStatusCode.ERROR,
    SpanStatusCode.ERROR,
  ]);
  expect(recorded()).not.toContain('hunter2');
});

test("concurrent runs nest under their callers' spans, and nested teams under their delegation", async () => {
  const tracer = provider.getTracer('app');
  const inner = teamOf({ reader: doing(() => tracer.startSpan('query').end()) }, { name: 'inner' });
  const team = teamOf(
    { db: inner.asSpecialist({ description: 'Audits' }) },
    { coordinator: { digest: () => ({ delegate: [audit] }) }, ...telemetry({ tracer }) },
  );
  await Promise.all(
    ['a', 'b'].map((name) =>
      tracer.startActiveSpan(name, (span) => team.run(TICKET).finally(() => span.end())),
    ),
  );

  const inside = 'invoke_workflow release > invoke_agent db';
  expect(named('query').map(lineOf).sort()).toEqual(
    ['a', 'b'].map((name) => `${name} > ${inside} > invoke_agent reader > query`),
  );
  expect(named('plan inner').map(lineOf)).toContain(`a > ${inside} > plan inner`);
});

test('a wait ends every span, and a resumption opens its own', async () => {
  const team = teamOf({ reader: doing(({ ask }) => ask('go', { text: 'Go?' })) }, telemetry());
  const { runId, questions } = await team.run(TICKET);
  expect(open.size).toBe(0);
  await team.resume(runId, { answers: { [questions[0].id]: true } });

  expect(named('invoke_workflow release').map(({ attributes }) => attributes['signalbox.status'])).toEqual([
    'waiting',
    'completed',
  ]);
  expect(named('invoke_agent reader').map(parentOf)).toEqual(named('invoke_workflow release'));
});

test('resuming a finished run adds no span that spends again', async () => {
  const team = teamOf({ reader: doing(({ spend }) => spend({ inputTokens: 5 })) }, telemetry());
  await team.resume((await team.run(TICKET)).runId);

  expect(spans().filter((span) => !parentOf(span))).toHaveLength(1);
});

test('cancelling ends the span of a function that never returns', async () => {
  const controller = new AbortController();
  const digest = () => {
    controller.abort();
    return never();
  };
  await teamOf({ reader: doing(never) }, { coordinator: { digest }, ...telemetry() }).run(TICKET, {
    abortSignal: controller.signal,
  });

  expect(spans().map(({ name }) => name)).toEqual(['plan release', 'invoke_workflow release']);
  expect(spans()[1].attributes['signalbox.status']).toBe('cancelled');
});

test.each([
  ['it is resumed', (team) => team.resume('stopped')],
  [
    'it has been silent for an hour',
    (team) => {
      const now = Date.now;
      vi.spyOn(Date, 'now').mockImplementation(() => now() + 61 * 60_000);
      return team.run(TICKET);
    },
  ],
])('the spans of a stopped run end once %s', async (_, goOn) => {
  const execute = vi.fn(() => 'Done.').mockImplementationOnce(never);
  const team = teamOf({ reader: doing(execute) }, telemetry());
  const actor = createActor(team.logic, { input: { task: TICKET, runId: 'stopped' } }).start();
  await vi.waitUntil(() => execute.mock.calls.length > 0, { timeout: 30_000 });
  actor.stop();
  await goOn(team);

  expect(named('invoke_workflow release').map(({ attributes }) => attributes['signalbox.status'])).toEqual([
    'abandoned',
    'completed',
  ]);
});

test('a tool call has a span that holds what the tool traces, and a model step adds none', async () => {
  const reader = doing(async ({ step }) => {
    await step('m1', () => inSpan('chat', () => 1), { kind: 'model' });
    await step('t1', () => inSpan('query', () => 1), { kind: 'tool', name: 'grep' });
    await step('s1', () => step('for ann@example.com', () => 1), { name: 'refund' });
  });
  await teamOf({ reader }, telemetry()).run(TICKET);

  const inside = 'invoke_workflow release > invoke_agent reader';
  expect(spans().map(lineOf)).toEqual(
    expect.arrayContaining([
      `${inside} > chat`,
      `${inside} > execute_tool grep > query`,
      `${inside} > step refund > step`,
    ]),
  );
  expect(atStart.get(named('execute_tool grep')[0])).toMatchObject({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'grep',
    'gen_ai.tool.type': 'function',
    'gen_ai.agent.name': 'reader',
  });
  expect(recorded()).not.toContain('ann@');
});

test("a tool's arguments and result are recorded only on request, and a file only by name", async () => {
  const chart = file(new Uint8Array(3), { mediaType: 'image/png', filename: 'a.png' });
  const reader = doing(({ step }) =>
    step('t1', () => ({ chart }), { kind: 'tool', name: 'draw', input: { of: 'sales' } }),
  );
  await teamOf({ reader }, telemetry()).run(TICKET);
  expect(recorded()).not.toMatch(/sales|a\.png/);

  await teamOf({ reader }, telemetry({ recordContent: true })).run(TICKET);
  expect(named('execute_tool draw')[1].attributes).toMatchObject({
    'gen_ai.tool.call.arguments': '{"of":"sales"}',
    'gen_ai.tool.call.result': '{"chart":"a.png (image/png, 3 B)"}',
  });
  expect(recorded()).not.toContain(chart.data);
});

test('a tool that throws is an error, though its specialist goes on', async () => {
  const grep = () => Promise.reject(new RangeError('hunter2'));
  const reader = doing(({ step }) => step('t1', grep, { kind: 'tool', name: 'grep' }).catch(() => 'None.'));
  await teamOf({ reader }, telemetry()).run(TICKET);

  expect(failed().map(({ name, attributes }) => [name, attributes['error.type']])).toEqual([
    ['execute_tool grep', 'RangeError'],
  ]);
  expect(recorded()).not.toContain('hunter2');
});

test("a model's tool that throws is an error, though the model is only told of it", async () => {
  const { model } = await startModel('compatible', [{ calls: [['grep', {}]] }, 'Done.']);
  const grep = tool({ inputSchema: z.object({}), execute: () => Promise.reject(new Error('hunter2')) });
  const reader = modelSpecialist({ model, description: 'Reads code', tools: { grep } });
  const outcome = await teamOf({ reader }, telemetry()).run(TICKET);

  expect(failed().map(lineOf)).toEqual(['invoke_workflow release > invoke_agent reader > execute_tool grep']);
  expect(recorded()).not.toContain('hunter2');
  expect(outcome.usage).toMatchObject(usage());
});

test('each token counts once, whether or not a model client reports it', async () => {
  const reported = { 'gen_ai.usage.input_tokens': 100, 'gen_ai.usage.output_tokens': 10 };
  const reader = doing(async ({ spend, step }) => {
    await step('traced', () => inSpan('chat', () => 1, reported));
    spend({ inputTokens: 100, outputTokens: 10, cost: 2 });
    await step('untraced', () => spend({ inputTokens: 20, outputTokens: 2 }), { kind: 'model' });
  });
  const digest = ({ spend }) => {
    spend({ inputTokens: 3, cost: 1 });
    return { delegate: [audit] };
  };
  const policy = async ({ spend }) => {
    await inSpan('chat', () => spend({ inputTokens: 101, outputTokens: 10 }), reported);
    return { verdict: 'allow' };
  };
  const db = teamOf({ reader }, { name: 'inner' }).asSpecialist({ description: 'Audits' });
  const outcome = await teamOf({ db }, { coordinator: { digest }, policy, ...telemetry() }).run(TICKET, {
    around: (_call, next) => next(),
  });

  expect(outcome.status).toBe('completed');
  expect(outcome.usage).toMatchObject(usage());
  expect(named('invoke_agent reader')[0].attributes['gen_ai.usage.input_tokens']).toBe(20);
  expect(named('invoke_agent db')[0].attributes).not.toHaveProperty(['gen_ai.usage.input_tokens']);
});

test('a run that another process resumes stays one trace, and repeats no step and no token', async () => {
  const store = memoryStore();
  const reader = doing(async ({ ask, spend, step }) => {
    await step('t1', () => spend({ inputTokens: 5 }), { kind: 'tool', name: 'grep' });
    await ask('go', { text: 'Go?' });
    spend({ inputTokens: 7 });
  });
  const db = teamOf({ reader }, { name: 'inner' }).asSpecialist({ description: 'Audits' });
  const coordinator = { digest: () => ({ delegate: [audit] }) };
  const newProcess = () => teamOf({ db }, { coordinator, store, ...telemetry() });
  const { runId, questions } = await newProcess().run(TICKET);
  await inSpan('request', () => newProcess().resume(runId, { answers: { [questions[0].id]: true } }));

  const [first, second] = named('invoke_workflow release');
  expect(parentOf(second)).toBe(first);
  expect(second.links.map((link) => link.context)).toEqual([named('request')[0].spanContext()]);
  expect(
    spans()
      .filter((span) => !parentOf(span))
      .map(({ name }) => name),
  ).toEqual([first.name, 'request']);
  expect(named('execute_tool grep')).toHaveLength(1);
  expect(usage().inputTokens).toBe(12);
  expect(named('invoke_agent db').map((span) => atStart.get(span)['gen_ai.agent.name'])).toEqual([
    'db',
    'db',
  ]);
});

test('an actor that is answered goes on in the same trace, and a plan that waited is no error', async () => {
  const digest = async ({ ask }) => ({ answer: await ask('go', { text: 'Go?' }) });
  const team = teamOf({ reader: doing(never) }, { coordinator: { digest }, ...telemetry() });
  const actor = createActor(team.logic, { input: { task: TICKET } }).start();
  await vi.waitUntil(() => named('invoke_workflow release').length > 0, { timeout: 30_000 });
  actor.send({ type: 'question.answer', id: 'q1', answer: 'Yes.' });
  await toPromise(actor);

  expect(named('invoke_workflow release')).toHaveLength(2);
  expect(traces().size).toBe(1);
  expect(failed()).toEqual([]);
});

test('a run is one trace however soon after telemetry() it starts', async () => {
  const team = teamOf({ reader: doing(() => 1) });
  for (let ticks = 0; ticks < 20; ticks++) {
    exporter.reset();
    const options = telemetry();
    for (let tick = 0; tick < ticks; tick++) await null;
    await team.run(TICKET, options);
    expect([traces().size, named('invoke_workflow release').length]).toEqual([1, 1]);
  }
});

test('where no events are heard, as on a worker, each call joins the trace and ends by itself', async () => {
  const { around, onEvent } = telemetry();
  const client = Object.assign((_call, next) => next(), { start: around.start });
  const reader = doing(({ step, spend }) =>
    step('t1', () => spend({ inputTokens: 5 }), { kind: 'tool', name: 'grep' }),
  );
  await teamOf({ reader }, { around: client, onEvent }).run(TICKET, { around: telemetry().around });

  expect(spans().map(lineOf)).toContain('invoke_workflow release > execute reader > execute_tool grep');
  expect([traces().size, usage().inputTokens]).toEqual([1, 5]);
});

const valuesOf = (attribute) => [...new Set(spans().map((span) => atStart.get(span)[attribute]))];

test('every span has the thread as its conversation, also after another process resumes the run', async () => {
  const store = memoryStore();
  const reader = doing(async ({ ask, step }) =>
    step('note', () => 1, { input: await ask('go', { text: 'Go?' }) }),
  );
  const newProcess = () => teamOf({ reader }, { store, ...telemetry() });
  const { runId } = await newProcess().run(TICKET, { thread: 'chat-7' });
  await newProcess().resume(runId, { answers: { q1: 'Yes.' } });

  expect([named('invoke_workflow release').length, named('step').length]).toEqual([2, 1]);
  expect(valuesOf('gen_ai.conversation.id')).toEqual(['chat-7']);
  expect(valuesOf('signalbox.run.id')).toEqual([runId]);
});

test("a worker's spans have the thread as their conversation, in a nested team too", async () => {
  const db = teamOf({ reader: doing(() => 1) }, { name: 'inner' }).asSpecialist({ description: 'Audits' });
  const { around } = telemetry();
  const team = teamOf({ db }, { coordinator: { digest: () => ({ delegate: [audit] }) } });
  await team.run(TICKET, { thread: 'chat-7', around: (call, next) => around(call, next) });

  expect(named('execute reader')).toHaveLength(1);
  expect(valuesOf('gen_ai.conversation.id')).toEqual(['chat-7']);
});

test('a fork names its origin, and the work that it reuses is an event that spends nothing', async () => {
  const pay = doing(({ spend }) => {
    spend({ inputTokens: 5 });
    return 'Read.';
  });
  const coordinator = { digest: () => ({ delegate: [digestFor('reader'), audit] }) };
  const team = teamOf({ reader: pay, db: pay }, { coordinator, ...telemetry() });
  await team.run(TICKET, { runId: 'origin' });
  exporter.reset();
  await (await team.fork('origin', { redo: ['db'] })).outcome();

  const [run] = named('invoke_workflow release');
  expect(spans().map(lineOf)).toEqual([
    'invoke_workflow release > invoke_agent db',
    'invoke_workflow release',
  ]);
  expect(run.attributes['signalbox.fork_of']).toBe('origin');
  expect(
    run.events.filter(({ name }) => name === 'delegation.reused').map(({ attributes }) => attributes),
  ).toEqual([{ 'signalbox.delegation.id': 'reader', 'gen_ai.agent.name': 'reader' }]);
  expect(usage().inputTokens).toBe(5);
});

test('a bad option is refused by name', () => {
  expect(() => telemetry({ tracer: provider })).toThrow(/tracer must be a tracer/);
});
