import { raise } from 'xstate';
import { defaultEnvelopes } from '../routes/envelope.js';
import type { Route } from '../routes/route.js';
import * as delegating from './actions/delegating.js';
import * as ending from './actions/ending.js';
import * as forking from './actions/forking.js';
import * as lifecycle from './actions/lifecycle.js';
import * as planning from './actions/planning.js';
import * as routing from './actions/routing.js';
import * as signalling from './actions/signalling.js';
import * as steering from './actions/steering.js';
import { initialContext } from './coordinator-context.js';
import { coordinatorSetup } from './coordinator-setup.js';
import { perform } from './invocations.js';
import { type Conclusion, report } from './notices.js';
import { describeRoute } from './route-states.js';
import type { Phase } from './run-event.js';
import { specialistMachine } from './specialist.js';

const enter = (phase: Phase) => report({ type: 'phase.changed', phase });
const fail = { target: '#closing', actions: 'noteFailure' } as const;

const routeState = (route: Route) =>
  ({
    ...describeRoute(route, defaultEnvelopes[route]),
    type: 'final',
    entry: { type: 'applyEnvelope', params: { route } },
  }) as const;
const startsOn = (route: Route) => ({ type: 'startsOn', params: { route } }) as const;
const planAsksFor = (route: Route) => ({ type: 'planAsksFor', params: { route } }) as const;
const toStandard = { target: 'standard', actions: 'moveToStandard' } as const;
const toDeep = { target: 'deep', actions: 'moveToDeep' } as const;

const setupWithActions = coordinatorSetup.extend({
  actions: {
    ...lifecycle,
    ...routing,
    ...planning,
    ...delegating,
    ...signalling,
    ...steering,
    ...forking,
    ...ending,
  },
});

/**
 * Three regions run side by side. `route` says how much process the run may afford, `activity` says whether it
 * may go on, and `phase` says what the coordinator is doing:
 *
 * recalling > digesting > delegating > converging > synthesizing > closing
 *                ^  |                     |   |
 *                |  +-- answer, or        |   +--> arbitrating
 *                |      cannot proceed    |
 *                +------------------------+  another pass, a deeper route, an interrupt, a correction
 *
 * A parallel machine is done when every region is. So the resting states of `route` and `activity` are marked
 * final, and `phase` alone decides when the run ends.
 */
export const coordinatorMachine = setupWithActions.createMachine({
  id: 'coordinator',
  context: ({ input }) => initialContext(input),
  output: ({ context }) => context.ending.outcome ?? (context.ending.conclusion as Conclusion),
  entry: 'startOnAssignedRoute',
  type: 'parallel',
  states: {
    // No transition leads to a shallower route.
    route: {
      initial: 'fast',
      on: { 'run.resume': { actions: 'applyResume' } },
      states: {
        fast: {
          ...routeState('fast'),
          on: {
            'route.start': [
              { guard: startsOn('deep'), target: 'deep' },
              { guard: startsOn('standard'), target: 'standard' },
              { target: 'fast', reenter: true },
            ],
            'store.done': [
              { guard: planAsksFor('deep'), ...toDeep },
              { guard: planAsksFor('standard'), ...toStandard },
            ],
            'route.deepen': toStandard,
          },
        },
        standard: {
          ...routeState('standard'),
          on: { 'store.done': { guard: planAsksFor('deep'), ...toDeep }, 'route.deepen': toDeep },
        },
        deep: routeState('deep'),
      },
    },

    phase: {
      initial: 'starting',
      states: {
        starting: {
          always: { guard: 'isNested', target: 'recalling' },
          on: { 'run.begin': { target: 'recalling', actions: ['takeAssignment', 'startOnAssignedRoute'] } },
        },

        recalling: {
          entry: enter('recalling'),
          invoke: perform('recall'),
          on: {
            'recall.done': [
              { guard: 'hasForkedRound', target: 'digesting.forking', actions: 'keepRecalled' },
              { target: 'digesting', actions: 'keepRecalled' },
            ],
            'correction.stored': { actions: 'keepCorrection' },
          },
        },

        digesting: {
          entry: [enter('digesting'), 'clearDraft'],
          initial: 'drafting',
          states: {
            drafting: {
              invoke: perform('digest'),
              on: {
                'digest.done': [
                  { guard: 'planNeedsPolicy', target: 'screening', actions: 'keepPlan' },
                  { guard: 'planPassedGate', target: 'storing', actions: 'keepPlan' },
                  { guard: 'answerNeedsPolicy', target: '#closing.judging', actions: 'keepOutput' },
                  { guard: 'answeredItself', target: '#closing', actions: 'keepOutput' },
                  { guard: 'cannotProceed', target: '#closing', actions: 'noteCannotProceed' },
                  { actions: 'refusePlan' },
                ],
                'digest.failed': fail,
              },
            },
            forking: {
              description:
                "A fork takes the plan from its origin's next round, which has passed the gate again.",
              entry: 'takeForkedRound',
              always: 'screening',
            },
            screening: {
              invoke: perform('screen'),
              on: {
                'screen.done': [{ guard: 'policyAllowsPlan', target: 'storing' }, { actions: 'refusePlan' }],
                'screen.failed': { actions: 'refusePlan' },
              },
            },
            storing: { invoke: perform('store') },
          },
          on: {
            'store.done': {
              guard: 'everyDigestPassedAndIsStored',
              target: 'delegating',
              actions: ['closeRound', 'acceptPlan'],
            },
            // The plan being written has not been counted, so there is no round to give back.
            'correction.stored': { target: 'steering', actions: 'keepCorrection' },
            'plan.refused': [
              { guard: 'finishedWorkStillFits', target: 'synthesizing' },
              { guard: 'hasTryLeft', target: '.drafting', actions: 'keepRejections' },
              { target: 'closing', actions: ['keepRejections', 'noteNoDigest'] },
            ],
          },
        },

        delegating: {
          entry: enter('delegating'),
          invoke: perform('dispatch'),
          on: {
            'dispatch.done': {
              target: 'converging',
              actions: ['startSpecialists', 'routeEarlySignals', 'reportKeptWork'],
            },
          },
        },

        converging: {
          entry: enter('converging'),
          on: {
            'blocker.raised': [
              {
                guard: 'mayDeepenThisRound',
                actions: [
                  raise({ type: 'route.deepen', reason: 'A specialist is blocked.' }),
                  'cancelBlockedSender',
                ],
              },
              { actions: 'cancelBlockedSender' },
            ],
            'round.ended': { actions: ['closeRound', raise({ type: 'round.weigh' })] },
          },
        },

        arbitrating: {
          entry: enter('arbitrating'),
          invoke: perform('arbitrate'),
          on: {
            'arbitrate.done': { actions: ['keepDecision', raise({ type: 'round.weigh' })] },
            'arbitrate.failed': fail,
          },
        },

        interrupted: {
          entry: [enter('interrupted'), 'cancelRunningWork'],
          invoke: perform('judgeEscalation'),
          on: {
            'judgeEscalation.done': [
              { guard: 'escalationStands', target: 'closing', actions: 'noteEscalationStands' },
              {
                guard: 'hasAnotherEscalation',
                target: 'interrupted',
                reenter: true,
                actions: 'dismissEscalation',
              },
              {
                guard: 'deadlineWasCalled',
                target: 'synthesizing',
                actions: ['dismissEscalation', 'closeRound'],
              },
              { actions: ['dismissEscalation', 'closeRound', raise({ type: 'pass.needed' })] },
            ],
            'judgeEscalation.failed': { target: 'closing', actions: 'noteEscalationStands' },
            // The work has stopped already, and a correction must not get the run past policy.
            'correction.stored': { actions: ['keepCorrection', 'refundRound'] },
          },
        },

        steering: {
          description: 'The user has corrected the task. Actions that have begun get time to finish.',
          entry: [enter('steering'), 'holdCallsForCorrection'],
          exit: 'releaseCallsAfterCorrection',
          on: {
            'run.idle': { target: 'digesting', actions: ['cancelSteeredWork', 'closeRound'] },
            'correction.stored': { actions: 'keepCorrection' },
          },
        },

        synthesizing: {
          entry: enter('synthesizing'),
          invoke: perform('synthesize'),
          on: {
            'synthesize.done': [
              { guard: 'outputNeedsPolicy', target: 'closing.judging', actions: 'keepOutput' },
              { target: 'closing', actions: 'keepOutput' },
            ],
            'synthesize.failed': fail,
          },
        },

        closing: {
          id: 'closing',
          entry: enter('closing'),
          initial: 'recording',
          states: {
            judging: {
              invoke: perform('judgeOutput'),
              on: {
                'judgeOutput.done': [
                  { guard: 'policyAllowsOutput', target: 'recording', actions: 'allowOutput' },
                  { target: 'recording', actions: 'withholdOutput' },
                ],
                'judgeOutput.failed': { target: 'recording', actions: 'withholdOutput' },
              },
            },
            recording: {
              entry: ['cancelRunningWork', 'routeEarlySignals', 'closeRound', 'rememberLessons'],
              // The root stores the lessons of the whole tree, so a nested team is done here.
              always: { guard: 'isNested', target: '#closed', actions: 'keepConclusion' },
              invoke: perform('close'),
              on: {
                'close.done': 'concluded',
                'run.stop': { actions: 'noteStop' },
                'escalation.raised': { actions: 'queueEscalation' },
                // It is too late for a correction.
                'correction.stored': {},
              },
            },
            // The outcome is decided. `run.closed` comes when it is stored and the lease is given back.
            concluded: { entry: 'reportConclusion' },
          },
        },

        closed: { id: 'closed', type: 'final' },
      },

      on: {
        // What follows a round.
        'round.weigh': [
          { guard: 'hasConflictToArbitrate', target: '.arbitrating', actions: 'pickConflict' },
          { guard: 'hasForkedRound', target: '.digesting.forking' },
          {
            guard: 'isObstructedAndMayDeepen',
            actions: [
              raise({ type: 'route.deepen', reason: 'A blocking conflict is undecided.' }),
              raise({ type: 'plan.needed' }),
            ],
          },
          { guard: 'isObstructedAtMaxRoute', target: '.closing' },
          { guard: 'needsAnotherPass', actions: raise({ type: 'pass.needed' }) },
          { guard: 'everySpecialistFailed', target: '.closing' },
          { target: '.synthesizing' },
        ],
        'pass.needed': [
          { guard: 'hasRoundLeft', target: '.digesting' },
          {
            guard: 'canDeepen',
            actions: [
              raise({ type: 'route.deepen', reason: 'Another pass is needed and the rounds are spent.' }),
              raise({ type: 'plan.needed' }),
            ],
          },
          { guard: 'everySpecialistFailed', target: '.closing' },
          { target: '.synthesizing', actions: 'noteRoundsSpent' },
        ],
        'plan.needed': '.digesting',

        // What may come at any time.
        'signal.*': [
          { guard: 'isUnrecorded', actions: 'submitToJournal' },
          { guard: 'comesBeforeAPlan', actions: 'keepForNextPlan' },
          { actions: 'routeSignal' },
        ],
        'escalation.raised': [
          { guard: 'actsOnWholeTree', actions: 'passToRoot' },
          { target: '.interrupted', actions: 'queueEscalation' },
        ],
        'delegation.returned': { actions: 'keepReturnedOutput' },
        'delegation.ended': { actions: 'recordEnd' },
        'question.answer': { actions: 'submitToJournal' },
        'run.cancel': { actions: 'submitToJournal' },
        'run.steer': { actions: 'submitToJournal' },
        'correction.stored': { target: '.steering', actions: ['keepCorrection', 'refundRound'] },
        'run.stop': { target: '.closing', actions: 'noteStop' },
        'run.halt': { target: '.closing.concluded', actions: ['noteHalt', 'cancelRunningWork'] },
        'run.published': { actions: 'emitEvents' },
        'run.refused': { actions: 'throwRefusal' },
        'run.closed': { target: '.closed', actions: 'keepOutcome' },
      },
    },

    // Only the root hears these events, and it decides for the whole tree.
    activity: {
      initial: 'working',
      on: { 'budget.timeUp': { actions: 'stopForBudget' }, 'run.closed': '.working' },
      states: {
        working: {
          type: 'final',
          on: {
            'budget.updated': { guard: 'isOverBudget', target: 'overBudget' },
            'run.idle': [
              { guard: 'isSteering' },
              { guard: 'hasOpenQuestion', target: 'pausing', actions: 'reportWaiting' },
              { guard: 'isOutOfDelegations', actions: 'stopForBudget' },
              { actions: 'stopAsStuck' },
            ],
          },
        },
        overBudget: {
          description: 'The tokens or the money are spent. Calls may still return what has been paid for.',
          entry: 'holdCallsForBudget',
          on: {
            'run.idle': { actions: 'stopForBudget' },
            'budget.updated': { guard: 'isWithinBudget', target: 'working', actions: 'releaseCalls' },
          },
        },
        pausing: {
          description: 'The run waits for a person, and that is being stored.',
          on: { 'run.published': { guard: 'waitIsStored', target: 'waiting' }, 'run.wake': 'working' },
        },
        waiting: {
          description: "Only a person's answer can move the run.",
          tags: 'waiting',
          // If the answer is refused, the next `run.published` leads back here.
          on: { 'question.answer': 'pausing', 'run.wake': 'working' },
        },
      },
    },
  },
});

// A specialist may be a team, so the two charts contain each other.
specialistMachine.implementations.actors.team = coordinatorMachine;
