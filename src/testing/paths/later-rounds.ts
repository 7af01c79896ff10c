import { steer } from './deviations.js';
import { allFail, fails, signalsConfidence } from './specialist-deviations.js';
import { type Branch, type Deviation, firstWorkOf } from './step.js';

const [low, blocker] = [signalsConfidence('low'), signalsConfidence('blocker')];
const steers: Deviation = { text: 'the user steers during $', on: ['execute'], steps: steer };
const steersLate: Deviation = {
  text: 'the user steers after the work is done',
  on: ['synthesize'],
  steps: steer,
};

/** A failure alone leads to no other pass. A peer's low confidence does, and `digest` then sees both. */
const failsBesideLow = (failing: 'first' | 'last'): Deviation => ({
  text: `the ${failing} delegation of $ fails while a peer has low confidence`,
  on: ['execute'],
  steps(position) {
    const ends = [position.job, position.peers.at(-1) ?? position.job];
    const [loser = position.job, doubter = position.job] = failing === 'first' ? ends : ends.reverse();
    if (loser === doubter) return false;
    const steps = [low.steps({ ...position, job: doubter }), fails.steps({ ...position, job: loser })];
    return steps.flatMap((some) => some || []);
  },
});

const inRound = (round: number, deviation: Deviation): Branch => {
  const who = deviation.text.includes('of $') ? `round ${round}` : `the first delegation of round ${round}`;
  return { deviation, at: firstWorkOf(round), text: deviation.text.replace('$', who) };
};

const trouble = [allFail, low, blocker, steers];

/** One thing goes wrong in the first round, and nothing after it. */
export const earlyTrouble: Branch[][] = [fails, ...trouble].map((one) => [inRound(1, one)]);

/**
 * Branches that lead to a later round, or happen in one. They name their place by its round, because a dry run
 * cannot know how many delegations and rounds a real `digest` will ask for.
 */
export function laterRounds(isDigestReal: boolean): Branch[][] {
  const mixed = [failsBesideLow('first'), failsBesideLow('last')].map((one) => [inRound(1, one)]);
  const late = [inRound(1, fails), { deviation: steersLate, at: '/synthesize', text: steersLate.text }];
  if (!isDigestReal) return [...mixed, late, [inRound(1, low), inRound(2, fails)]];

  const single = [2, 3].flatMap((round) => [fails, ...trouble].map((one) => [inRound(round, one)]));
  const twice = trouble.flatMap((first) => trouble.map((second) => [inRound(1, first), inRound(2, second)]));
  return [...mixed, late, ...single, ...twice];
}
