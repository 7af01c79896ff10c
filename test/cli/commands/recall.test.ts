import { expect, test } from 'vitest';
import { project, teamFile } from '../project.js';
import { projectWithRuns } from '../stored-runs.js';

test('recall shows how a similar ticket was briefed, and never crosses a scope', async () => {
  const { signalbox, json } = await projectWithRuns({ runId: 'mine' }, { runId: 'theirs', scope: 'acme' });
  const { stdout } = await signalbox('recall', 'ship', 'release 4.3');
  expect(stdout).toMatch(/run mine.*Migration 0042.*done · high confidence/s);
  expect(stdout).not.toContain('theirs');
  expect(await json('recall', 'ship release', '--scope', 'acme')).toMatchObject([{ runId: 'theirs' }]);
  expect(await json('recall', 'sourdough')).toEqual([]);
});

test("a team whose store has embeddings recalls by meaning in the command's store", async () => {
  const url = (path) => JSON.stringify(new URL(`../../../${path}`, import.meta.url).href);
  const imports = `
    import { memoryStore } from 'xstate-signalbox';
    import { withEmbeddings } from 'xstate-signalbox/ai';
    import { topicModel } from ${url('test/adapters/ai/topic-model.ts')};`;
  const options = `{
    store: withEmbeddings(memoryStore(), { model: topicModel() }),
    digest: ({ recalled }) => (recalled[0] ? { answer: recalled[0].ticket } : { delegate: [brief('clerk')] }),
  }`;
  const { json } = project({ 'team.ts': imports + teamFile('{ clerk: () => 1 }', options) });
  await json('run', 'team.ts', 'I was charged twice');
  expect((await json('run', 'team.ts', 'Duplicate payment')).output).toBe('I was charged twice');
});
