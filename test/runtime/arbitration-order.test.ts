import { expect, test } from 'vitest';
import { TICKET, teamOf, watch } from '../teams.js';

/** Raises a conflict on each topic in turn. All block but the one on `index`. */
function a({ send }) {
  for (const topic of ['cron', 'index', 'lock']) {
    send({
      type: 'signal.conflict',
      topic,
      summary: `The sources disagree on ${topic}`,
      evidence: [`The log and the schema differ on ${topic}`],
      blocking: topic !== 'index',
    });
  }
}

test.each([
  ['standard', ['cron', 'lock']],
  ['deep', ['cron', 'index', 'lock']],
])(
  'on the %s route, conflicts are arbitrated in the order in which they were raised',
  async (route, topics) => {
    const asked = [];
    function arbitrate({ conflict }) {
      asked.push(conflict.topic);
      return { decision: `${conflict.topic} is safe` };
    }
    const { of } = await watch(teamOf({ a }, { arbitrate }), { route });

    expect(asked).toEqual(topics);
    expect(of('conflict.arbitrated').map(({ conflict }) => [conflict.topic, conflict.decision])).toEqual(
      topics.map((topic) => [topic, `${topic} is safe`]),
    );
  },
);

test('a person is asked about the earliest conflict first, and each answer decides its own conflict', async () => {
  const arbitrate = async ({ conflict, ask }) => ({
    decision: await ask('ruling', { text: `Is ${conflict.topic} safe?` }),
  });
  const team = teamOf({ a }, { arbitrate });

  const first = await team.run(TICKET);
  expect(first.questions).toMatchObject([{ text: 'Is cron safe?' }]);
  const second = await team.resume(first.runId, { answers: { [first.questions[0].id]: 'no' } });
  expect(second.questions).toMatchObject([{ text: 'Is lock safe?' }]);
  const last = await team.resume(first.runId, { answers: { [second.questions[0].id]: 'yes' } });

  expect(last.conflicts.map(({ topic, decision }) => [topic, decision])).toEqual([
    ['cron', 'no'],
    ['index', undefined],
    ['lock', 'yes'],
  ]);
});
