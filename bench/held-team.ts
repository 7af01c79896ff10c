import type { Store } from 'xstate-signalbox';
import { brief, teamOf, untilAborted } from '../test/teams.js';

/** Its runs ask one question, and keep running until they are cancelled. */
export const heldTeam = (store: Store) =>
  teamOf(
    { ask: ({ ask }) => ask('go', { text: 'Go on?' }), hold: untilAborted },
    {
      store,
      digest: ({ task }) => ({
        delegate: ['ask', 'hold'].map((name) => brief(name, { angle: task.corrections.join(' ') })),
      }),
    },
  );
