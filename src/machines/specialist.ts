import { defaultEnvelopes } from '../routes/envelope.js';
import type { Route } from '../routes/route.js';
import type { EffectInput } from './effects.js';
import { describeRoute } from './route-states.js';
import { backoffMs, nestedInput, type SpecialistContext, specialistSetup } from './specialist-setup.js';

/** The state is what tells `execute` its route. */
const workOn = (route: Route) =>
  ({
    ...describeRoute(route, defaultEnvelopes[route]),
    invoke: {
      id: 'execute',
      src: 'execute',
      input: ({ context }: { context: SpecialistContext }): EffectInput<'execute'> => {
        const { node, brief, outer, inputs = {}, attempt } = context;
        const { digest, config, earlier } = brief;
        const { constraints } = outer.task;
        return {
          node,
          args: { digest, inputs, constraints, route, attempt, timeoutMs: config.timeoutMs, earlier },
        };
      },
    },
  }) as const;

/** Work begins in the state of the route that the delegation was dispatched on, and stays there. */
const toWork = [
  { guard: { type: 'isReadyOn', params: { route: 'fast' } }, target: 'working.fast' },
  { guard: { type: 'isReadyOn', params: { route: 'standard' } }, target: 'working.standard' },
  { guard: { type: 'isReadyOn', params: { route: 'deep' } }, target: 'working.deep' },
] as const;

/**
 * One delegation. Its last three states are not `final`, because XState caches each distinct event type forever,
 * and `xstate.done.actor.<id>` would hold an id that a model chose. The coordinator stops this actor instead.
 */
export const specialistMachine = specialistSetup.createMachine({
  id: 'specialist',
  context: ({ input }) => ({ ...input, attempt: 1, output: undefined }),
  initial: 'awaitingInputs',
  on: {
    'signal.*': { actions: 'putInInbox' },
    'delegation.cancel': { target: '.cancelled' },
    'run.resume': { actions: 'applyResume' },
  },
  states: {
    awaitingInputs: {
      always: [{ guard: 'isReadyAsTeam', target: 'leading' }, ...toWork],
      on: { 'delegation.release': { actions: 'takeInputs' } },
    },

    working: {
      initial: 'fast',
      states: { fast: workOn('fast'), standard: workOn('standard'), deep: workOn('deep') },
      on: {
        'specialist.signalled': { actions: 'sendToCoordinator' },
        'execute.done': [{ guard: 'needsVerify', target: 'verifying' }, { target: 'done' }],
        'execute.failed': [
          { guard: 'mayRetry', target: 'backingOff', actions: ['countRetry', 'reportRetry'] },
          { target: 'failed' },
        ],
      },
    },

    backingOff: {
      invoke: {
        id: 'backoff',
        src: 'backoff',
        input: ({ context }) => ({ node: context.node, args: { delayMs: backoffMs(context.attempt) } }),
      },
      on: { 'backoff.done': toWork },
    },

    leading: {
      initial: 'entering',
      states: {
        entering: {
          invoke: {
            id: 'enter',
            src: 'enter',
            input: ({ context: { node, brief } }) => ({
              node,
              args: { digest: brief.digest, route: brief.route },
            }),
          },
          on: {
            'enter.done': { target: 'coordinating' },
            'enter.failed': { target: '#specialist.failed' },
          },
        },
        coordinating: {
          invoke: {
            id: 'team',
            src: 'team',
            input: ({ context }) => nestedInput(context),
            onDone: [
              { guard: 'teamFellShort', target: '#specialist.failed' },
              { guard: 'needsVerify', target: '#specialist.verifying' },
              { target: '#specialist.done' },
            ],
          },
          on: {
            // The team is told to stop itself, so that it reports the ends of its own delegations.
            'delegation.cancel': { actions: 'stopTeam' },
            'run.resume': { actions: 'passToTeam' },
          },
        },
      },
    },

    verifying: {
      entry: ['keepOutput', 'reportOutput'],
      invoke: {
        id: 'verify',
        src: 'verify',
        input: ({ context: { node, brief, output } }) => ({
          node,
          args: { digest: brief.digest, output: output ?? null, route: brief.route },
        }),
      },
      on: {
        'verify.done': { target: 'done' },
        'verify.failed': { actions: 'failRun' },
      },
    },

    done: { entry: 'reportEnd' },
    failed: { entry: 'reportEnd' },
    cancelled: { entry: 'reportEnd' },
  },
});
