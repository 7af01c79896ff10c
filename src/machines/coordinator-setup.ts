import { setup, stateIn } from 'xstate';
import type { CoordinatorContext, CoordinatorInput } from './coordinator-context.js';
import type { CoordinatorEvent } from './coordinator-events.js';
import { declareEffect } from './effects.js';
import { guards } from './guards.js';
import { type Conclusion, ignoreNotice } from './notices.js';
import type { Outcome } from './outcome.js';
import type { RunEvent } from './run-event.js';
import { specialistMachine } from './specialist.js';

/** The coordinator's types, actors and guards. The files in `actions/` build on it, and the chart on those. */
export const coordinatorSetup = setup({
  types: {} as {
    input: CoordinatorInput;
    context: CoordinatorContext;
    events: CoordinatorEvent;
    emitted: RunEvent;
    output: Outcome | Conclusion;
    tags: 'waiting';
  },
  actors: {
    specialist: specialistMachine,
    recall: declareEffect<'recall'>(),
    digest: declareEffect<'digest'>(),
    screen: declareEffect<'screen'>(),
    store: declareEffect<'store'>(),
    dispatch: declareEffect<'dispatch'>(),
    judgeEscalation: declareEffect<'judgeEscalation'>(),
    arbitrate: declareEffect<'arbitrate'>(),
    synthesize: declareEffect<'synthesize'>(),
    judgeOutput: declareEffect<'judgeOutput'>(),
    close: declareEffect<'close'>(),
  },
  guards: { ...guards, isSteering: stateIn({ phase: 'steering' }) },
  actions: { notify: ignoreNotice },
});

export const { assign, enqueueActions } = coordinatorSetup;

/** What the body of an `enqueueActions` is given. */
export type ActionArgs = Parameters<Parameters<typeof enqueueActions>[0]>[0];
