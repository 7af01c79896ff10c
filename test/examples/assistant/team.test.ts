import { fileURLToPath } from 'node:url';
import { simulateReadableStream } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, test } from 'vitest';
import { readFiles } from '../../../examples/assistant/read-files.js';
import team, { createAssistantTeam } from '../../../examples/assistant/team.js';

const sample = readFiles(fileURLToPath(new URL('../../../examples/assistant/sample', import.meta.url)));

async function ask(ticket, { notes = sample, model = undefined } = {}) {
  const events = [];
  const outcome = await createAssistantTeam(model).run(
    { ticket, attachments: { notes } },
    { onEvent: (event) => events.push(event) },
  );
  const signals = (type) => events.filter((event) => event.signal?.type === `signal.${type}`);
  return { outcome, events, signals, levels: signals('confidence').map(({ signal }) => signal.level) };
}

/** A model that gives these replies in turn. */
function scripted(...replies) {
  const usage = { inputTokens: { total: 9 }, outputTokens: { total: 3 } };
  return new MockLanguageModelV3({
    async doStream() {
      const chunks = [
        { type: 'text-start', id: '1' },
        { type: 'text-delta', id: '1', delta: JSON.stringify(replies.shift()) },
        { type: 'text-end', id: '1' },
        { type: 'finish', finishReason: { unified: 'stop' }, usage },
      ];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
}

test('memory tells retrieval of a rename, and retrieval hands its passages to the writer', async () => {
  const { outcome, signals, levels } = await ask('When does Falcon launch?');

  expect(signals('attention')).toMatchObject([
    { signal: { from: 'memory', summary: 'Search for Osprey as well as Falcon' }, recipients: ['retrieval'] },
  ]);
  expect(levels).toEqual(['high']);
  expect(signals('handoff').map(({ signal }) => signal.from)).toContain('retrieval');
  expect(outcome.status).toBe('completed');
  expect(outcome.output).toMatchObject({
    found: true,
    sure: true,
    answer:
      'Osprey launches on 12 May, once the load test has passed. [1]\nRead "Falcon" as "Osprey" too. [2]',
    citations: [
      { file: 'osprey.md', line: 5, heading: 'Osprey > Schedule' },
      { file: 'meetings/2025-02-03.md', line: 3 },
    ],
  });
});

test('low confidence causes a second, wider pass', async () => {
  const { outcome, levels } = await ask('When is the databse copied?');

  expect(levels).toEqual(['low', 'medium']);
  expect(outcome.results.filter(({ id }) => id === 'retrieval').map(({ superseded }) => superseded)).toEqual([
    true,
    false,
  ]);
  expect(outcome).toMatchObject({
    status: 'completed',
    output: { answer: expect.stringContaining('every night at 02:00') },
  });
});

test.each(['What is the wifi password?', 'Who designed the Osprey logo?', 'What is the Osprey logo?'])(
  'the notes hold no answer to "%s", and it says so after looking twice',
  async (question) => {
    const { outcome, levels } = await ask(question);
    expect(levels).toHaveLength(2);
    expect(outcome).toMatchObject({
      status: 'completed',
      output: { found: false, answer: expect.stringContaining('no answer'), citations: [] },
    });
  },
);

test.each([
  ['How much is the security audit?', '€18,000'],
  ['How do I roll back a release?', './deploy --previous'],
  ['How long are backups kept?', '35 days'],
  ['What time are backups?', '02:00'],
])('"%s" is answered from a table, a command or a heading', async (question, fact) => {
  expect((await ask(question)).outcome.output.answer).toContain(fact);
});

test('when two notes match equally, it says that it is not sure and quotes both', async () => {
  const notes = {
    'a.md': 'The staging password is in the vault.',
    'b.md': 'Change the staging password monthly.',
  };
  const { outcome, levels } = await ask('What is the staging password?', { notes });

  expect(levels).toEqual(['medium']);
  expect(outcome).toMatchObject({ status: 'completed', output: { found: true, sure: false } });
  expect(outcome.output.answer).toMatch(/^Not sure: several notes/);
  expect(outcome.output.citations.map(({ file }) => file).sort()).toEqual(['a.md', 'b.md']);
});

test('a passage that lacks part of the question is quoted with a doubt', async () => {
  const { outcome } = await ask('Are database backups encrypted every night?');
  expect(outcome.output).toMatchObject({
    sure: false,
    answer: expect.stringContaining('does not mention "encrypted"'),
  });
});

test('the note about a subject is preferred to one that mentions it', async () => {
  const notes = {
    'diary.md': '# Monday\n\nHad to rotate keys.\n\nThen lunch.',
    'keys.md': '# Rotate keys\n\nRun `vault renew`.\n\nOld keys work for a day.',
  };
  const { outcome } = await ask('How do I rotate keys?', { notes });
  expect(outcome.output).toMatchObject({ sure: true, citations: [{ file: 'keys.md' }, { file: 'keys.md' }] });
});

test.each([
  '- [Rotate keys](keys.md)',
  '1. [Rotate keys](keys.md)\n2. [Lunch](lunch.md)',
  '- [[Rotate keys]]',
  'See [Rotate keys](https://example.com/keys.md).',
  '| Page |\n|---|\n| [Rotate keys](keys.md) |',
  '- [Rotate keys][1]\n\n[1]: keys.md',
  '- [Keys](keys.md): how to rotate keys',
])('the answer comes from the note, and not from the index entry %j', async (entry) => {
  const notes = { 'README.md': `# Index\n\n${entry}`, 'keys.md': '# Rotate keys\n\nRun `vault renew`.' };
  const { outcome } = await ask('How do I rotate keys?', { notes });
  expect(outcome.output).toMatchObject({ sure: true, citations: [{ file: 'keys.md' }] });
});

test('a rename is left out if no quoted passage uses the other name', async () => {
  const notes = { 'a.md': '# Tables in Postgres\n\nType `dt`.', 'b.md': 'We replaced Postgres with Redis.' };
  expect((await ask('Tables in Postgres?', { notes })).outcome.output.answer).toBe('Type dt. [1]');
});

test('a question in a script without spaces finds its passage', async () => {
  const { outcome } = await ask('会議はいつ?', {
    notes: { 'a.md': '昼食は十二時です。\n\n会議は月曜日です。' },
  });
  expect(outcome.output.citations).toMatchObject([{ line: 3 }]);
});

test.each(['Budget?', 'Which wifi network do guests use? '.repeat(25)])(
  'no brief is refused, however long the question',
  async (question) => {
    const { outcome, events } = await ask(question);
    expect(events.filter(({ type }) => type === 'digest.rejected')).toEqual([]);
    expect(outcome.status).toBe('completed');
  },
);

test('without notes or a subject it says what it needs', async () => {
  expect((await team.run('Who runs payroll?')).reason.message).toContain('--attach notes=');
  expect((await ask('What is it?')).outcome.reason.message).toContain('Name its subject');
});

test('a model finds the words of the notes, and writes from the passages alone', async () => {
  const model = scripted(
    { synonyms: [{ asked: 'retained', also: 'kept' }] },
    { answered: true, text: 'For five weeks [1].' },
  );
  const { outcome } = await ask('How long are backups retained?', { model });

  expect(outcome).toMatchObject({
    status: 'completed',
    output: { answer: 'For five weeks [1].', citations: [{ file: 'runbook.md', line: 5 }] },
  });
  const prompt = JSON.stringify(model.doStreamCalls[1].prompt);
  expect(prompt).toContain('35 days');
  expect(prompt).not.toContain('office move');
});

test('a model may find that the passages do not answer', async () => {
  const { outcome } = await ask('Who does the security audit?', {
    model: scripted({ answered: false, text: '' }),
  });
  expect(outcome).toMatchObject({ status: 'completed', output: { found: false } });
});

test.each(['Never [9].', 'Never.'])(
  'the made-up answer "%s" gives way to the passage itself',
  async (text) => {
    const { outcome } = await ask('When does Osprey launch?', { model: scripted({ answered: true, text }) });
    expect(outcome).toMatchObject({
      status: 'partial',
      output: { answer: expect.stringContaining('12 May') },
    });
  },
);
