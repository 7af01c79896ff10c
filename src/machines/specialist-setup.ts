import {
  type AnyActorRef,
  assertEvent,
  assign,
  enqueueActions,
  type PromiseActorLogic,
  sendTo,
  setup,
} from 'xstate';
import { type Digest, delegationId, digestToText } from '../digest/digest.js';
import { moveToward, type Route } from '../routes/route.js';
import type { RoutedSignal } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { Assignment, CoordinatorInput } from './coordinator-context.js';
import type { CoordinatorEvent, DelegationEnd, RecordedSignal, ResumeEvent } from './coordinator-events.js';
import {
  declareEffect,
  type EffectEvent,
  type SpecialistConfig,
  type SpecialistEffect,
  type TeamConfig,
} from './effects.js';
import type { RunNode } from './node.js';
import { type Conclusion, ignoreNotice, notify, report } from './notices.js';

export interface SpecialistInput {
  node: RunNode;
  /** The coordinator. It is passed in, because `sendParent` throws under XState's pure `transition`. */
  parent: AnyActorRef;
  brief: { digest: Digest; route: Route; config: SpecialistConfig; earlier: string[] };
  /** The coordinator's assignment. Only its constraints and limits are passed on. */
  outer: Assignment;
  /** Absent until the delegations that it waits for have handed off. */
  inputs: Record<string, Json> | undefined;
}

export interface SpecialistContext extends SpecialistInput {
  attempt: number;
  /** Kept while `verify` reads it. */
  output: Json | undefined;
}

export type SpecialistEvent =
  | RoutedSignal
  | ResumeEvent
  /** This specialist's own function has sent a signal. */
  | { type: 'specialist.signalled'; signal: RecordedSignal }
  | { type: 'delegation.release'; inputs: Record<string, Json> }
  | { type: 'delegation.cancel'; reason: Reason }
  | { type: 'xstate.done.actor.team'; output: Conclusion }
  | EffectEvent<SpecialistEffect>;

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;

/** The wait before an attempt. It has no jitter, since the machines are deterministic. */
export const backoffMs = (attempt: number): number =>
  Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 2), MAX_BACKOFF_MS);

/** A nested team's ticket is the digest that it received, and its attachments are its inputs. */
export function nestedInput({ node, brief, outer, inputs = {} }: SpecialistContext): CoordinatorInput {
  const { digest, route, config, earlier } = brief;
  const team = config.team as TeamConfig;
  return {
    node: { ...node, lineage: [...node.lineage, digest.handoff.to] },
    assignment: {
      task: {
        ticket: digestToText(digest),
        attachments: inputs,
        constraints: outer.task.constraints,
        corrections: [],
        history: [],
      },
      team,
      startRoute: route,
      maxRoute: moveToward(team.maxRoute ?? 'deep', route, outer.maxRoute),
      version: outer.version,
      earlier,
    },
  };
}

type Args = { context: SpecialistContext; event: SpecialistEvent };
const parent = ({ context }: Args) => context.parent;

/** How the work ended, by the event that ended it. */
function endOf({ context, event }: Args): DelegationEnd {
  switch (event.type) {
    case 'execute.done':
      return { status: 'done', output: event.value };
    case 'verify.done':
      return { status: 'done', output: context.output, unmet: event.value.unmet };
    case 'execute.failed':
    case 'enter.failed':
      return { status: 'failed', error: event.error };
    case 'xstate.done.actor.team': {
      const { status, output, reason } = event.output;
      return { status: status === 'completed' ? 'done' : 'failed', output: output as Json, error: reason };
    }
    default:
      return { status: 'cancelled' };
  }
}

export const specialistSetup = setup({
  types: {} as { input: SpecialistInput; context: SpecialistContext; events: SpecialistEvent },
  actors: {
    execute: declareEffect<'execute'>(),
    backoff: declareEffect<'backoff'>(),
    enter: declareEffect<'enter'>(),
    verify: declareEffect<'verify'>(),
    // This only gives the types. The charts contain each other, so coordinator.ts sets the logic afterwards.
    team: {} as PromiseActorLogic<Conclusion, CoordinatorInput>,
  },
  guards: {
    isReadyAsTeam: ({ context }) => context.inputs !== undefined && context.brief.config.team !== undefined,
    isReadyOn: ({ context }, { route }: { route: Route }) =>
      context.inputs !== undefined && context.brief.route === route,
    needsVerify: ({ context }) => context.brief.config.verified,
    mayRetry: ({ context, event }) =>
      'retryable' in event && event.retryable && context.attempt <= context.brief.config.maxRetries,
    teamFellShort: ({ event }) =>
      event.type === 'xstate.done.actor.team' && event.output.status !== 'completed',
  },
  actions: {
    takeInputs: assign(({ event }) => {
      assertEvent(event, 'delegation.release');
      return { inputs: event.inputs };
    }),
    notify: ignoreNotice,
    putInInbox: enqueueActions(({ event, enqueue }) =>
      enqueue(notify({ type: 'deliver', signal: event as RoutedSignal })),
    ),
    // The signal passes through this machine so that an inspector draws it from its sender.
    sendToCoordinator: sendTo(parent, ({ event }) => {
      assertEvent(event, 'specialist.signalled');
      return event.signal;
    }),
    applyResume: assign(({ context: { outer }, event }) => {
      assertEvent(event, 'run.resume');
      return { outer: { ...outer, version: event.version, maxRoute: event.maxRoute ?? outer.maxRoute } };
    }),
    passToTeam: sendTo('team', ({ event }) => event),
    keepOutput: assign((args) => ({ output: endOf(args).output })),
    countRetry: assign({ attempt: ({ context }) => context.attempt + 1 }),
    reportRetry: enqueueActions(({ context: { brief, attempt }, event, enqueue }) => {
      assertEvent(event, 'execute.failed');
      const id = delegationId(brief.digest);
      enqueue(
        report({ type: 'delegation.retrying', id, attempt, delayMs: backoffMs(attempt), error: event.error }),
      );
    }),
    stopTeam: sendTo('team', ({ event }): CoordinatorEvent => {
      assertEvent(event, 'delegation.cancel');
      return { type: 'run.stop', stop: { status: 'cancelled', reason: event.reason } };
    }),
    reportOutput: sendTo(
      parent,
      ({ context }): CoordinatorEvent => ({
        type: 'delegation.returned',
        key: context.node.key,
        output: context.output ?? null,
      }),
    ),
    failRun: sendTo(parent, ({ event }): CoordinatorEvent => {
      assertEvent(event, 'verify.failed');
      return { type: 'run.stop', stop: { status: 'failed', reason: event.error } };
    }),
    reportEnd: sendTo(
      parent,
      (args): CoordinatorEvent => ({
        type: 'delegation.ended',
        key: args.context.node.key,
        id: delegationId(args.context.brief.digest),
        end: endOf(args),
      }),
    ),
  },
});
