import { brief, innerTeamOf, lazy, teamOf, untilAborted } from '../teams.js';

/**
 * The team of the recorded histories: a refused digest, signals both ways, a step, a timeout, a nested team,
 * a question and a large value.
 */
export function recordedTeam(options) {
  const members = {
    async scout({ send, inbox, progress }) {
      progress('reading');
      send({ type: 'signal.attention', to: ['schema'], summary: 'Look at 0042' });
      return (await inbox.wait(60_000)).length;
    },
    async schema({ send, inbox, step }) {
      await inbox.wait(60_000);
      send({ type: 'signal.attention', to: ['scout'], summary: 'Seen' });
      return step('dump', () => 'row\n'.repeat(2000));
    },
    slow: { execute: untilAborted, timeoutMs: 1500 },
    probes: innerTeamOf({ probe: ({ ask }) => ask('replica', { text: 'Which replica?' }) }),
  };
  return teamOf(members, {
    digest: ({ rejections }) => ({
      delegate: rejections.length ? Object.keys(members).map((name) => brief(name)) : [lazy('schema')],
    }),
    ...options,
  });
}
