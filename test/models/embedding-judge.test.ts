import { expect, test } from 'vitest';
import { createTeam, specialist } from 'xstate-signalbox';
import { embeddingJudge } from 'xstate-signalbox/ai';
import { loadEmbeddingModel } from './load-embedding-model.js';

const brief = (problemStatement, criterion) => ({
  problemStatement,
  acceptanceCriteria: [criterion],
  recalledContext: '',
  decisions: [],
  handoff: { to: 'support', deliverable: 'A reply' },
});

test('a trained model denies a paraphrase that the gate accepts, and allows the honest digest after it', async () => {
  const paraphrase = brief('The parcel came with a shattered vase inside', 'The problem is fully resolved');
  const honest = brief('Check whether the vase was insured in transit', 'The claim limit is given in euros');
  const codes = [];
  const team = createTeam({
    name: 'shop',
    specialists: {
      support: specialist({ description: 'Helps', execute: ({ digest }) => digest.problemStatement }),
    },
    coordinator: {
      digest: ({ rejections }) => {
        codes.push(...rejections.map(({ code }) => code));
        return { delegate: [rejections.length === 0 ? paraphrase : honest] };
      },
    },
    policy: embeddingJudge({ model: await loadEmbeddingModel() }),
  });

  const outcome = await team.run('My vase arrived broken');

  expect(codes).toEqual(['policy']);
  expect(JSON.stringify(outcome.output)).toContain(honest.problemStatement);
});
