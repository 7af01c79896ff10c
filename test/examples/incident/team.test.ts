import { fileURLToPath } from 'node:url';
import { simulateReadableStream } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, test } from 'vitest';
import { readFiles } from '../../../examples/incident/read-files.js';
import team, { createIncidentTeam } from '../../../examples/incident/team.js';

const sample = readFiles([fileURLToPath(new URL('../../../examples/incident/sample', import.meta.url))]);

async function triage(logs, crew = team) {
  const events = [];
  const outcome = await crew.run(
    { ticket: 'Checkout is down', attachments: { logs } },
    { onEvent: (event) => events.push(event) },
  );
  const signals = (type) => events.filter((event) => event.signal?.type === `signal.${type}`);
  return { outcome, events, signals };
}

test('one specialist a service finds the origin, against the service with the most errors', async () => {
  const { outcome, signals } = await triage(sample);

  expect(outcome).toMatchObject({ status: 'completed', route: 'deep' });
  expect(outcome.results.map(({ id }) => id).sort()).toEqual(['checkout', 'gateway', 'mailer', 'payments']);

  // Payments tells only the two whose errors follow its own. The mailer hears nothing.
  expect(signals('attention')).toMatchObject([
    { signal: { from: 'payments' }, recipients: ['gateway', 'checkout'] },
  ]);

  // The gateway contradicts the draft verdict, and the coordinator decides.
  expect(outcome.conflicts).toMatchObject([
    {
      from: 'gateway',
      summary: 'gateway has the most errors, but they follow payments',
      decision: 'The likely origin is payments.',
    },
  ]);

  // Three positions reach the coordinator as one signal.
  const { signal } = signals('consensus').find((event) => event.signal.supporters);
  expect(signal.position).toBe('payments');
  expect(signal.supporters).toHaveLength(3);

  expect(outcome.results.filter(({ confidence }) => confidence === 'high')).toMatchObject([
    { id: 'payments' },
  ]);
  expect(outcome.output).toMatchObject({ origin: 'payments', sure: true });
  expect(outcome.output.ranking[0].evidence[0].quote).toMatch(
    /^payments.csv:17 Card vault certificate expired/,
  );
});

test('a sign of data loss is escalated once, stops the round, and heads the report', async () => {
  const { outcome, events, signals } = await triage({
    ...sample,
    'db.log': '2025-03-14T09:31:05Z FATAL No space left on device',
  });

  expect(signals('escalation')).toMatchObject([{ signal: { from: 'db', reason: 'unsafe' } }]);
  expect(events.filter(({ type, id }) => type === 'digest.accepted' && id === 'db')).toHaveLength(2);
  expect(outcome).toMatchObject({
    status: 'completed',
    output: { alerts: ['db.log:1 FATAL No space left on device'] },
  });
});

test('no brief is refused or thin', async () => {
  const { events } = await triage(sample);
  expect(events.filter(({ type }) => type.startsWith('digest.')).map(({ thin }) => thin)).toEqual([
    false,
    false,
    false,
    false,
  ]);
});

test('past 32 services the quietest share a specialist, are still examined, and the report says so', async () => {
  const log = (seconds) =>
    Array.from({ length: seconds }, (_, second) => `09:00:${10 + second} INFO tick`).join('\n');
  const logs = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [`s${10 + index}.log`, log(index === 39 ? 20 : 40)]),
  );
  const { outcome } = await triage(logs);

  expect(outcome.results).toHaveLength(32);
  expect(outcome.output).toMatchObject({ origin: 's49', notes: [expect.stringContaining('40 services')] });
});

test('services may bear reserved names and blame each other', async () => {
  const { outcome } = await triage({
    'all.log': '09:00:00 ERROR call to coordinator failed',
    'coordinator.log': '09:00:01 ERROR call to all failed',
  });
  expect(outcome.status).toBe('completed');
  expect(outcome.output.ranking).toHaveLength(2);
});

test('healthy logs name no origin', async () => {
  const { outcome } = await triage('09:00:00 INFO [api] ready\n09:00:01 INFO [db] ready');
  expect(outcome).toMatchObject({ status: 'completed', output: { origin: null, ranking: [] } });
});

test('minor errors that were always there are ranked, but name no origin', async () => {
  const { outcome } = await triage({ 'mailer.txt': sample['mailer.txt'] });
  expect(outcome.output).toMatchObject({ origin: null, sure: false, ranking: [{ service: 'mailer' }] });
  expect(outcome.output.notes).toContainEqual(expect.stringContaining('may be everyday errors'));
});

/** Forty seconds of a log, with one line a second. */
const logOf = (write) =>
  Array.from({ length: 40 }, (_, second) => `09:00:${10 + second} ${write(second)}`).join('\n');
const calm = logOf(() => 'INFO served');
const breaks = (error) => logOf((second) => (second < 20 ? 'INFO served' : `ERROR ${error}`));

test.each([
  ['no service clearly changed', { api: logOf(() => 'ERROR no code'), db: calm }, 'api'],
  ['db is close behind', { api: breaks('bad key'), db: breaks('bad page') }, 'api'],
  ['the logs of db show no clear fault', { api: breaks('call to db timed out'), db: calm }, 'db'],
])('it is not sure when %s', async (doubt, logs, origin) => {
  const { outcome } = await triage(logs);
  expect(outcome).toMatchObject({ status: 'completed', output: { origin, sure: false } });
  expect(outcome.output.summary).toContain(`Not sure: ${doubt}`);
});

test('it is sure of a new fault beside everyday errors', async () => {
  const mail = logOf((second) => (second % 3 === 1 ? 'ERROR bounced' : 'INFO sent'));
  const { outcome } = await triage({ mail, db: breaks('bad page') });
  expect(outcome.output).toMatchObject({ summary: 'The likely origin is db.', sure: true });
});

test('the words of a URL blame no other service, and raise no alert', async () => {
  const web = logOf((second) => `"GET /db/corrupt HTTP/1.1" ${second < 20 ? 200 : 503} 12`);
  const { outcome } = await triage({ web, db: calm });
  expect(outcome.output).toMatchObject({ origin: 'web', sure: true, alerts: [] });
});

test('without readable logs it says what it needs', async () => {
  expect((await team.run('What broke?')).reason.message).toContain('--attach logs=');
  expect((await triage('Dear diary')).outcome).toMatchObject({
    status: 'blocked',
    reason: { message: expect.stringContaining('no entry has a time') },
  });
});

test('a model explains the evidence in one call, and never sees the raw logs', async () => {
  const chunks = [
    { type: 'text-start', id: '1' },
    { type: 'text-delta', id: '1', delta: 'Renew the certificate.' },
    { type: 'text-end', id: '1' },
    {
      type: 'finish',
      finishReason: { unified: 'stop' },
      usage: { inputTokens: { total: 9 }, outputTokens: { total: 3 } },
    },
  ];
  const model = new MockLanguageModelV3({
    doStream: async () => ({ stream: simulateReadableStream({ chunks }) }),
  });
  const { outcome } = await triage(sample, createIncidentTeam(model));

  expect(outcome).toMatchObject({
    status: 'completed',
    output: { origin: 'payments', explanation: 'Renew the certificate.' },
    usage: { totalTokens: 12 },
  });
  expect(model.doStreamCalls).toHaveLength(1);
  const prompt = JSON.stringify(model.doStreamCalls[0].prompt);
  expect(prompt).toContain('certificate expired');
  expect(prompt).not.toContain('Charging order');
});

test('when the model fails, the ranking is kept and the run is partial', async () => {
  const model = new MockLanguageModelV3({ doStream: () => Promise.reject(new Error('No such model')) });
  const { outcome } = await triage(sample, createIncidentTeam(model));
  expect(outcome).toMatchObject({ status: 'partial', output: { origin: 'payments' } });
});
