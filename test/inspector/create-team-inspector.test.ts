import { once } from 'node:events';
import { createBrowserInspector, createInspector } from '@statelyai/inspect';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { createActor, createMachine, sendTo, toPromise } from 'xstate';
import { createTeamInspector } from 'xstate-signalbox/inspector';
import { coordinatorMachine } from '../../src/machines/coordinator.js';
import { specialistMachine } from '../../src/machines/specialist.js';
import { defaultEnvelopes } from '../../src/routes/envelope.js';
import { brief, innerTeamOf, TICKET, teamOf } from '../teams.js';
import { listenTo, receive } from './listen.js';
import { crowdTeam } from './sample-runs.js';

const tell = { type: 'signal.attention', to: 'reader', summary: 'The table is locked' };
const pair = () => teamOf({ writer: ({ send }) => send(tell), reader: ({ inbox }) => inbox.wait(30_000) });

const listTransitions = (node) => [
  ...[...(node.always ?? []), ...[...node.transitions.values()].flat()].map(
    ({ eventType, target, guard }) =>
      `${node.id} ${eventType} ${guard?.type ?? guard} ${target?.map(({ id }) => id)}`,
  ),
  ...Object.values(node.states).flatMap(listTransitions),
];

test('the coordinator and each specialist are named actors, and a signal is an event between them', async () => {
  const { tree, signals } = await listenTo((inspect) => pair().run(TICKET, { inspect }));
  expect(tree).toEqual(['coordinator', 'coordinator > writer', 'coordinator > reader']);
  expect(signals).toEqual([
    'writer > coordinator: signal.attention',
    'coordinator > reader: signal.attention',
  ]);
});

test('a definition holds every state and transition of its machine', async () => {
  const { actors } = await listenTo((inspect) => pair().run(TICKET, { inspect }));
  for (const [index, real] of [coordinatorMachine, specialistMachine].entries()) {
    const rebuilt = createMachine(JSON.parse(actors[index].definition));
    expect([...rebuilt.idMap.keys()]).toEqual([...real.idMap.keys()]);
    expect(listTransitions(rebuilt.root)).toEqual(listTransitions(real.root));
  }
});

test('a state is sent with its description, and a route state with its envelope', async () => {
  const { actors } = await listenTo((inspect) => pair().run(TICKET, { inspect }));
  const [coordinator, writer] = actors.map(({ definition }) => JSON.parse(definition).states);
  for (const route of ['fast', 'standard', 'deep']) {
    const sent = {
      description: expect.stringContaining('limits'),
      meta: { envelope: defaultEnvelopes[route] },
    };
    expect(coordinator.route.states[route]).toMatchObject(sent);
    expect(writer.working.states[route]).toMatchObject(sent);
  }
  expect(coordinator.activity.states.waiting.description).toContain('answer');
});

test('a signal is drawn once, without the event that carries it to its sender’s actor', async () => {
  const { messages } = await listenTo((inspect) => pair().run(TICKET, { inspect }), { payloads: true });
  const carriers = messages.filter(
    ({ type, event }) => type === '@xstate.event' && JSON.stringify(event).includes(tell.summary),
  );
  expect(carriers.filter(({ event }) => /signal/.test(event.type)).map(({ event }) => event.type)).toEqual([
    tell.type,
    tell.type,
  ]);
});

test('snapshots follow the phases', async () => {
  const { messages, actors } = await listenTo((inspect) => pair().run(TICKET, { inspect }));
  const phases = messages
    .filter(({ type, sessionId }) => type === '@xstate.snapshot' && sessionId === actors[0].sessionId)
    .map(({ snapshot: { value } }) =>
      typeof value.phase === 'string' ? value.phase : Object.keys(value.phase)[0],
    );
  expect([...new Set(phases)].join(' ')).toBe(
    'starting recalling digesting delegating converging synthesizing closing closed',
  );
});

test('its messages have the fields and the version of those that the Stately package makes', async () => {
  const theirs = [];
  const { inspect } = createInspector({ send: (message) => theirs.push(message) });
  await pair().run(TICKET, { inspect });
  await vi.waitUntil(() => theirs.some(({ snapshot }) => snapshot?.value?.phase === 'closed'));
  const { messages } = await listenTo((inspect) => pair().run(TICKET, { inspect }));

  const fieldsOf = (all) =>
    new Set(all.flatMap((message) => Object.keys(message).map((key) => `${message.type} ${key}`)));
  expect(fieldsOf(messages)).toEqual(fieldsOf(theirs));
  expect(messages[0]._version).toBe(theirs[0]._version);
});

test('a page that opens after a run of 32 specialists and 1,024 signals gets every chart and every signal', async () => {
  const { actors, signals } = await listenTo((inspect) => crowdTeam().run(TICKET, { inspect }));
  expect(actors.filter(({ definition }) => JSON.parse(definition).states.working)).toHaveLength(32);
  expect(signals.filter((line) => line.includes('> coordinator'))).toHaveLength(1024);
});

test('a nested team and the user’s own logic stand under their specialists', async () => {
  const logic = createMachine({
    context: ({ input }) => ({ parent: input.parent }),
    initial: 'telling',
    states: {
      telling: {
        entry: sendTo(({ context }) => context.parent, {
          type: 'signal.confidence',
          level: 'high',
          summary: 'Sure',
        }),
        after: { 1: 'done' },
      },
      done: { type: 'final' },
    },
  });
  const team = teamOf({ own: { logic }, audit: innerTeamOf({ ledger: () => 1 }) });
  const { tree, signals } = await listenTo((inspect) => team.run(TICKET, { inspect }));
  expect(tree).toEqual(
    expect.arrayContaining(['own > own logic', 'audit > audit coordinator', 'audit coordinator > ledger']),
  );
  expect(signals).toEqual(['own logic > own: signal.confidence', 'own > coordinator: signal.confidence']);
});

/** Everything that a person or a model writes is a word that starts with PRIVATE. The key is the run's `context`. */
async function runPrivately(inspect) {
  const task = {
    ticket: 'PRIVATE_ticket',
    attachments: { PRIVATE_name: 'PRIVATE_attachment' },
    constraints: ['PRIVATE_constraint'],
  };
  const own = createMachine({
    context: ({ input }) => ({ seen: input.inputs }),
    initial: 'done',
    states: { done: { type: 'final', meta: 'PRIVATE_meta' } },
    output: { literal: 'PRIVATE_literal' },
  });
  const members = {
    async asks({ ask, send, progress }) {
      progress('PRIVATE_progress');
      send({
        type: 'signal.conflict',
        summary: 'PRIVATE_summary',
        topic: 'PRIVATE_topic',
        evidence: ['PRIVATE_evidence'],
      });
      await ask('key', { text: 'PRIVATE_question', data: 'PRIVATE_data' });
      return 'PRIVATE_output';
    },
    throws: () => Promise.reject(new Error('PRIVATE_error')),
    own: { logic: own },
    inner: innerTeamOf({ deep: () => 'PRIVATE_nested' }),
  };
  const delegate = Object.keys(members).map((name) =>
    brief(name, { id: `PRIVATE_${name}`, angle: 'PRIVATE_digest', inputs: ['PRIVATE_name'] }),
  );
  const team = teamOf(members, {
    digest: ({ rejections }) => (rejections.length > 0 ? { delegate } : { delegate: ['PRIVATE_refused'] }),
    arbitrate: () => ({ decision: 'PRIVATE_decision' }),
    synthesize: () => 'PRIVATE_synthesis',
  });
  const onEvent = ({ type, question }) =>
    type === 'question.asked' &&
    app
      .getSnapshot()
      .children.team.send({ type: 'question.answer', id: question.id, answer: 'PRIVATE_answer' });
  const input = {
    task,
    runId: 'PRIVATE_run',
    scope: 'PRIVATE_scope',
    context: { apiKey: 'THE_KEY' },
    onEvent,
  };
  const parent = createMachine({
    id: 'app',
    context: { apiKey: 'THE_KEY' },
    meta: { apiKey: 'THE_KEY' },
    initial: 'running',
    states: {
      running: { invoke: { id: 'team', src: team.logic, input, onDone: 'done' } },
      done: { type: 'final' },
    },
  });
  const app = createActor(parent, { inspect, input: { apiKey: 'THE_KEY' } }).start();
  await toPromise(app);
}

test('by default nothing that a person or a model wrote is sent', async () => {
  const { text, tree } = await listenTo(runPrivately);
  expect(tree).toEqual(
    expect.arrayContaining(['app > coordinator', 'coordinator > asks', 'own > own logic']),
  );
  expect(text.match(/PRIVATE_\w+|THE_KEY/g)).toBeNull();
});

test('payloads are sent when they are asked for, and the context still is not', async () => {
  const { text, tree } = await listenTo(runPrivately, { payloads: true });
  expect(tree).toContain('coordinator > PRIVATE_asks');
  for (const word of [
    'ticket',
    'attachment',
    'digest',
    'summary',
    'output',
    'answer',
    'error',
    'synthesis',
    'meta',
  ])
    expect(text).toContain(`PRIVATE_${word}`);
  expect(text).not.toContain('THE_KEY');
});

test('two delegations to one specialist get two names', async () => {
  const delegate = ['first', 'second'].map((id) => brief('reader', { id, angle: id }));
  const team = teamOf({ reader: () => 1 }, { digest: () => ({ delegate }) });
  const { actors } = await listenTo((inspect) => team.run(TICKET, { inspect }));
  expect(actors.map(({ name }) => name)).toEqual(['coordinator', 'reader', 'reader (2)']);
});

test('a large payload is cut', async () => {
  const team = teamOf({ big: () => 'x'.repeat(2_000_000) });
  const { text } = await listenTo((inspect) => team.run(TICKET, { inspect }), { payloads: true });
  expect(text).toContain('xxx…');
  expect(text.length).toBeLessThan(200_000);
});

test('it can be used before it is awaited', async () => {
  const inspector = createTeamInspector();
  onTestFinished(inspector.close);
  await pair().run(TICKET, { inspect: inspector.inspect });
  expect((await receive(await inspector.url)).actors).toHaveLength(3);
});

test('closing hands a watcher all that is left, and frees the port', async () => {
  const inspector = await createTeamInspector();
  const socket = new WebSocket(inspector.url.replace('http:', 'ws:'));
  const heard = [];
  socket.on('message', (data) => heard.push(JSON.parse(data)));
  await once(socket, 'open');
  await pair().run(TICKET, { inspect: inspector.inspect });
  await inspector.close();
  expect(heard.at(-1).snapshot.status).toBe('done');
  await (await createTeamInspector({ port: Number(new URL(inspector.url).port) })).close();
});

test.each([
  ['without the token', (url) => new WebSocket(url.split('?')[0])],
  ['from another site', (url) => new WebSocket(url, { origin: 'https://site.example' })],
])('a socket %s is refused', async (_, connect) => {
  const inspector = await createTeamInspector();
  onTestFinished(inspector.close);
  const [error] = await once(connect(inspector.url.replace('http:', 'ws:')), 'error');
  expect(error.message).toContain('403');
});

test('a bad option is named', () => {
  expect(() => createTeamInspector({ payloads: 'no' })).toThrow('payloads must be a boolean');
});

test('Stately’s browser inspector shows a team as it is, without the context', async () => {
  const sent = [];
  const { inspect } = createBrowserInspector({
    window: {},
    autoStart: false,
    serializationDepthLimit: 30,
    send: (message) => sent.push(message),
  });
  await pair().run(TICKET, { inspect, context: { apiKey: 'THE_KEY' } });
  await vi.waitUntil(() =>
    sent.some(({ type, event }) => type === '@xstate.snapshot' && event.type === 'run.closed'),
  );

  const named = (wanted) => sent.find(({ name }) => name === wanted);
  expect(JSON.parse(named('coordinator').definition).states.phase.states).toHaveProperty('delegating');
  expect(JSON.parse(named('reader').definition).states).toHaveProperty('working');
  expect(JSON.stringify(sent)).not.toContain('THE_KEY');
});
