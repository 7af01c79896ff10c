import type { Rejection } from '../digest/digest.js';
import type { KnowledgeEntry } from '../recall/knowledge.js';
import { defaultEnvelopes, type Envelope } from '../routes/envelope.js';
import type { Route } from '../routes/route.js';
import type { SignalState } from '../signals/admit-signal.js';
import type { RoutedSignal } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { Usage } from '../values/usage.js';
import type { Delegation } from './delegations.js';
import type { Dispute } from './disputes.js';
import type { PassedPlan, TeamConfig } from './effects.js';
import type { Escalation } from './escalation.js';
import type { Delivery, ForkedRound } from './forked-round.js';
import type { RunNode } from './node.js';
import type { Conclusion } from './notices.js';
import type { Outcome, Question } from './outcome.js';
import type { Task } from './task.js';
import { CHART_VERSION } from './version.js';

/** What a coordinator is asked to do, and within which limits. */
export interface Assignment {
  task: Task;
  team: TeamConfig;
  startRoute: Route;
  maxRoute: Route;
  /** The version of the charts that this run follows. */
  version: number;
  /** For a nested team, the keys of earlier delegations whose work it is doing again. */
  earlier: string[];
  /** For a fork, the rounds of its origin that are still to come. A plan from `digest` or a correction drops them. */
  forkedRounds?: ForkedRound[] | undefined;
}

export interface CoordinatorInput {
  node: RunNode;
  /** The root gets its assignment from the journal, with `run.begin`. Until then this one is only for views. */
  assignment?: Assignment;
}

/** The last accepted plan. */
interface Round {
  number: number;
  /** Accepted plans on the current route. */
  spentOnRoute: number;
  next: PassedPlan['next'];
  /** The ids of its delegations. Empty once it has ended. */
  peers: string[];
  deepened: boolean;
  /** The user has corrected the task since this plan, which therefore no longer counts toward `spentOnRoute`. */
  steered: boolean;
  /** The index in `notes.disputes` of the last conflict that this round sent to `arbitrate`, or -1. */
  arbitrated: number;
  /** How many of those conflicts blocked nothing. */
  minorConflicts: number;
  /** Present when the plan came from a fork's origin. */
  forked?: ForkedRound | undefined;
  /** In such a round, the signals so far that named a delegation. Kept work has no inbox for them. */
  deliveries: Delivery[];
}

/** What the coordinator has learned so far. */
interface Notes {
  recalled: KnowledgeEntry[];
  /** The signals of the rounds that have ended. */
  signals: RoutedSignal[];
  disputes: Dispute[];
  /** Signals for the next plan: those that the app sent while none was running, and those of a fork's kept work. */
  early: RoutedSignal[];
  /** Escalations that policy has not judged yet. */
  escalations: Escalation[];
}

/** Why a run stops early, whatever its results say. */
export interface Stop {
  status: 'cancelled' | 'blocked' | 'failed' | 'partial';
  reason: Reason;
}

export const stop = (status: Stop['status'], code: string, message: string): Stop => ({
  status,
  reason: { code, message },
});

/** What is known of how the run ends. */
interface Ending {
  stop?: Stop;
  /** Present while the token or cost budget is spent. */
  overBudget?: Reason;
  /** Why the run cannot be `completed`, though it goes on to synthesize. */
  shortfall?: Reason;
  /** An output, and what policy has decided about it so far. */
  output?: { value: Json; state: 'unjudged' | 'allowed' | 'denied' };
  /** A nested team's output. */
  conclusion?: Conclusion;
  /** The root's output, once it is stored. */
  outcome?: Outcome;
}

/** What `selectRun` shows and the charts do not know. No decision about the work depends on it. */
export interface PublishedState {
  runId: string;
  waiting: boolean;
  questions: Question[];
  usage: Usage;
  /** The latest progress text of each delegation that has started, by key. */
  progress: Record<string, string>;
}

export interface CoordinatorContext {
  node: RunNode;
  assignment: Assignment;
  /** Set by the active state of the `route` region when it is entered, and by nothing else. */
  envelope: Envelope & { route: Route };
  /** The plan being written: its refused tries, and then the one that passed. */
  draft: { tries: number; rejections: Rejection[]; refused?: Json; plan?: PassedPlan; forked?: ForkedRound };
  round: Round;
  board: SignalState | undefined;
  delegations: Delegation[];
  notes: Notes;
  ending: Ending;
  published: PublishedState | undefined;
}

const noAssignment: Assignment = {
  task: { ticket: '', attachments: {}, constraints: [], corrections: [], history: [] },
  team: { name: '', envelopes: defaultEnvelopes },
  startRoute: 'fast',
  maxRoute: 'deep',
  version: CHART_VERSION,
  earlier: [],
};

export const emptyDraft: CoordinatorContext['draft'] = { tries: 0, rejections: [] };

export const emptyRound: Round = {
  number: 0,
  spentOnRoute: 0,
  next: 'synthesize',
  peers: [],
  deepened: false,
  steered: false,
  arbitrated: -1,
  minorConflicts: 0,
  deliveries: [],
};

export function initialContext({ node, assignment = noAssignment }: CoordinatorInput): CoordinatorContext {
  return {
    node,
    assignment,
    envelope: { route: 'fast', ...assignment.team.envelopes.fast },
    draft: emptyDraft,
    round: emptyRound,
    board: undefined,
    delegations: [],
    notes: { recalled: [], signals: [], disputes: [], early: [], escalations: [] },
    ending: {},
    published: undefined,
  };
}
