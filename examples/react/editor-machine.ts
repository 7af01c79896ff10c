import { assign, setup } from 'xstate';
import type { Outcome } from 'xstate-signalbox';
import { team } from './team.js';

interface Context {
  draft: string;
  outcome?: Outcome<string[]>;
  error?: string;
}

/** The app's own machine. It invokes the team as it would any other actor. */
export const editorMachine = setup({
  types: {} as {
    input: { draft: string };
    context: Context;
    events: { type: 'edit'; draft: string } | { type: 'check' };
    children: { team: 'team' };
  },
  actors: { team: team.logic },
}).createMachine({
  id: 'editor',
  context: ({ input }) => input,
  initial: 'checking',
  states: {
    checking: {
      entry: assign({ outcome: undefined, error: undefined }),
      invoke: {
        id: 'team',
        src: 'team',
        input: ({ context: { draft } }) => ({
          task: { ticket: 'Is this ready to post?', attachments: { draft } },
          onEvent: (event) => console.debug(event.type, event.path.join('/'), event),
        }),
        onDone: { target: 'editing', actions: assign({ outcome: ({ event }) => event.output }) },
        onError: { target: 'editing', actions: assign({ error: ({ event }) => String(event.error) }) },
      },
    },
    editing: {
      on: {
        // The verdict was about the draft as it was.
        edit: {
          actions: assign({ draft: ({ event }) => event.draft, outcome: undefined, error: undefined }),
        },
        check: { guard: ({ context }) => context.draft.trim() !== '', target: 'checking' },
      },
    },
  },
});
