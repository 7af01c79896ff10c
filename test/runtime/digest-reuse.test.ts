import { expect, test, vi } from 'vitest';
import { createActor, toPromise } from 'xstate';
import { brief, innerTeamOf, TICKET, teamOf } from '../teams.js';

const isPlainObject = (value) => value?.constructor === Object;

/**
 * A team's logic with a faulty specialist actor, which gives every delegation the run's first accepted digest.
 * The plans are honest, so only the rule of one delegation for each digest can stop it.
 */
function reusingFirstDigest({ logic }) {
  let first;
  function replaceDigests(value) {
    if (!isPlainObject(value) || 'lineage' in value) return value;
    if (!('problemStatement' in value))
      return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, replaceDigests(field)]));
    first ??= value;
    return first;
  }
  const { specialist } = logic.implementations.actors;
  const faulty = Object.assign(Object.create(specialist), {
    getInitialSnapshot: (scope, input) => specialist.getInitialSnapshot(scope, replaceDigests(input)),
  });
  return logic.provide({ actors: { specialist: faulty } });
}

const [one, two] = [
  brief('a', { id: 'one' }),
  brief('a', { id: 'two', angle: 'Check the billing views too.' }),
];
const inOnePlan = () => ({ delegate: [one, two] });
const inTwoRounds = ({ round }) => (round === 1 ? { delegate: [one], next: 'digest' } : { delegate: [two] });

test.each([
  ['in the same plan', inOnePlan, (work) => work],
  ['in a later round', inTwoRounds, (work) => work],
  ['of a nested team', inTwoRounds, (work) => innerTeamOf({ work })],
])('an accepted digest does not serve a second delegation %s', async (_, digest, toMember) => {
  const work = vi.fn();
  const team = teamOf({ a: toMember(work) }, { digest });
  expect((await team.run(TICKET)).status).toBe('completed');
  expect(work).toHaveBeenCalledTimes(2);

  work.mockClear();
  const actor = createActor(reusingFirstDigest(team), { input: { task: TICKET } }).start();
  expect(await toPromise(actor)).toMatchObject({ status: 'failed', reason: { code: 'not-accepted' } });
  expect(work.mock.calls.length).toBeLessThan(2);
});
