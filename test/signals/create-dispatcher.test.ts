import fc from 'fast-check';
import { expect, test } from 'vitest';
import { admitSignal, createDispatcher, selectAudience } from 'xstate-signalbox';

const peers = ['a', 'b', 'c', 'd'];
const note = (summary, more = {}) => ({ type: 'signal.attention', to: ['b'], summary, ...more });
const conflict = (summary) => ({ type: 'signal.conflict', summary, evidence: ['proof'] });
const vote = (position, topic = 'Origin') => ({
  type: 'signal.consensus',
  summary: 'seen in logs',
  topic,
  position,
});
const confidence = (level, more = {}) => ({ type: 'signal.confidence', level, summary: level, ...more });

test.each([
  [undefined, { recipients: [] }],
  [['b', 'b', 'a', 'coordinator'], { recipients: ['b'] }],
  [['b', 'ghost'], { recipients: ['b'] }],
  ['ghost', { recipients: [], held: 'unknown-recipient' }],
  [['b', 'c', 'd'], { recipients: [], held: 'audience-too-wide' }],
  ['all', { recipients: [], held: 'audience-too-wide' }],
])('a signal to %j has the audience %j', (to, audience) => {
  expect(selectAudience({ from: 'a', to }, { peers, maxRecipients: 2 })).toEqual(audience);
});

test.each([
  ['an equal signal is suppressed', [note('x'), note('x')], ['delivered', 'suppressed'], ['x']],
  [
    'two that differ without a topic are kept',
    [note('x'), note('y')],
    ['delivered', 'delivered'],
    ['x', 'y'],
  ],
  [
    'a topic replaces',
    [note('x', { topic: 't' }), note('y', { topic: 't' }), note('x', { topic: 't' })],
    ['delivered', 'replaced', 'replaced'],
    ['x'],
  ],
  [
    'confidence always replaces',
    [confidence('low', { topic: 'p' }), confidence('high')],
    ['delivered', 'replaced'],
    ['high'],
  ],
  [
    'an escalation replaces the non-urgent',
    [note('x'), conflict('c'), { type: 'signal.escalation', reason: 'unsafe', summary: 'e' }],
    ['delivered', 'delivered', 'replaced'],
    ['c', 'e'],
  ],
])('%s', (_, signals, fates, heard) => {
  const dispatcher = createDispatcher({ peers });
  expect(signals.map((signal) => dispatcher.send('a', signal).fate)).toEqual(fates);
  expect(dispatcher.endRound().map(({ summary }) => summary)).toEqual(heard);
});

test('suppression crosses neither senders nor rounds', () => {
  const dispatcher = createDispatcher({ peers });
  const fates = [dispatcher.send('a', note('x')).fate, dispatcher.send('c', note('x')).fate];
  dispatcher.endRound();
  expect([...fates, dispatcher.send('a', note('x')).fate]).toEqual(['delivered', 'delivered', 'delivered']);
});

test("past the cap a sender's signals fold into one summary, and urgent ones pass", () => {
  const dispatcher = createDispatcher({ peers, maxSignals: 2 });
  const routings = Array.from({ length: 500 }, (_, index) => dispatcher.send('a', note(`n${index}`)));
  expect(routings[2]).toMatchObject({ fate: 'held', reason: 'past-cap', recipients: [] });
  expect(dispatcher.send('a', conflict('c')).fate).toBe('delivered');
  expect(dispatcher.read('b')).toHaveLength(2);
  expect(dispatcher.endRound().map(({ summary }) => summary)).toEqual([
    'n0',
    'n1',
    'c',
    expect.stringMatching(/^498 more.*n499/),
  ]);
});

test('votes become one signal a topic, ignoring case and spacing, with one position a sender', () => {
  const dispatcher = createDispatcher({ peers });
  dispatcher.send('a', vote('cache'));
  dispatcher.send('a', vote('Order DB'));
  dispatcher.send('b', vote(' order  db', 'origin'));
  expect(dispatcher.endRound()).toMatchObject([
    { position: 'Order DB', supporters: [{ from: 'a' }, { from: 'b' }] },
  ]);
});

test.each([
  [['x', 'x', 'y'], false],
  [['x', 'x', 'y', 'z'], true],
])('the positions %j become a conflict with blocking %s', (positions, blocking) => {
  const dispatcher = createDispatcher({ peers });
  for (const [index, position] of positions.entries()) dispatcher.send(peers[index], vote(position));
  expect(dispatcher.endRound()).toMatchObject([{ position: 'x' }, { type: 'signal.conflict', blocking }]);
});

test.each([
  [{ type: 'signal.gossip', summary: 'x' }, 'type is one of'],
  [{ type: 'signal.attention', summary: 'x' }, 'to must be'],
  [note('x'.repeat(281)), 'summary is past its limit of 280'],
  [note('two\nlines'), 'summary must be one line'],
  [note('x', { to: ['a\rb'] }), 'to[0] must be one line'],
  [note('x', { to: ' ' }), 'to must not be empty'],
  [note('x', { from: 'boss' }), 'no field named from'],
  [note('x', { evidence: Array(6).fill('e') }), 'evidence is past its limit of 5'],
  [{ type: 'signal.conflict', summary: 'x', evidence: [] }, 'evidence must not be empty'],
])('an invalid signal is refused by field (%#)', (signal, message) => {
  expect(() => createDispatcher({ peers }).send('a', signal)).toThrow(message);
});

test('admitSignal leaves the state that it was given as it was', () => {
  const rules = { peers, maxSignals: 1000, maxRecipients: 2 };
  const admit = (state, summary) => admitSignal(state, { id: summary, from: 'a', ...note(summary) }, rules);
  const state = Array.from({ length: 300 }).reduce(
    (last, _, index) => admit(last, `n${index}`).state,
    undefined,
  );
  expect([admit(state, 'new').fate, admit(state, 'new').fate, admit(state, 'n7').fate]).toEqual([
    'delivered',
    'delivered',
    'suppressed',
  ]);
});

test('no distinct or urgent signal is lost, and none reaches a peer outside its audience', () => {
  const send = fc.record({
    from: fc.constantFrom(...peers),
    to: fc.subarray(peers, { minLength: 1 }),
    text: fc.nat(12),
    urgent: fc.boolean(),
  });
  const property = fc.property(
    fc.array(send, { maxLength: 80, size: 'max' }),
    fc.nat(30),
    (sends, maxSignals) => {
      const dispatcher = createDispatcher({ peers, maxSignals, maxRecipients: 2 });
      const distinct = new Map();
      for (const { from, to, text, urgent } of sends) {
        const signal = urgent
          ? { ...conflict(`c${text}`), to: to.slice(0, 1), topic: `c${text}` }
          : note(`n${text}`, { to });
        dispatcher.send(from, signal);
        distinct.set(JSON.stringify(urgent ? [from, text] : [from, text, to]), urgent);
      }
      const heard = dispatcher.endRound();
      const count = (signal) => Number(/^(\d+) more/.exec(signal.summary)?.[1] ?? 1);
      expect(heard.reduce((sum, signal) => sum + count(signal), 0)).toBe(distinct.size);
      expect(heard.filter(({ type }) => type === 'signal.conflict')).toHaveLength(
        [...distinct.values()].filter(Boolean).length,
      );
      for (const peer of peers)
        for (const signal of dispatcher.read(peer))
          expect(signal.from !== peer && signal.to.includes(peer)).toBe(true);
    },
  );
  fc.assert(property, { seed: 42, numRuns: 300 });
});
