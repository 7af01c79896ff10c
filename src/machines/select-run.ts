import type { Digest } from '../digest/digest.js';
import type { Route } from '../routes/route.js';
import type { Confidence, RoutedSignal } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import { clone } from '../values/json.js';
import { NO_USAGE, type Usage } from '../values/usage.js';
import { conflictsOf, signalsOf } from './conclude.js';
import type { CoordinatorContext } from './coordinator-context.js';
import type { Delegation } from './delegations.js';
import type { Conflict, Question, Result } from './outcome.js';
import type { Phase } from './run-event.js';

/** One delegation, as a view shows it. */
export interface DelegationView {
  id: string;
  specialist: string;
  digest: Digest;
  /** `waiting` is for an input or a slot. */
  status: 'waiting' | 'running' | Result['status'];
  superseded: boolean;
  /** Its latest progress text. */
  progress?: string;
  confidence?: Confidence;
  output?: unknown;
  error?: Reason;
}

/** A run, as a view shows it. */
export interface RunView {
  /** Empty until the run has begun. */
  runId: string;
  route: Route;
  phase: Phase;
  /** The root team's, in delegation order. */
  delegations: DelegationView[];
  signals: RoutedSignal[];
  conflicts: Conflict[];
  /** The open questions of the whole tree. */
  questions: Question[];
  usage: Usage;
}

const views = new WeakMap<object, RunView>();

/**
 * What a view needs from a snapshot of `team.logic`, or of `httpTeam(...).logic`. The same snapshot gives the same object.
 *
 * @example
 * const actor = useActorRef(team.logic, { input: { task: ticket } });
 * const { phase, delegations, questions } = useSelector(actor, selectRun);
 */
export function selectRun(snapshot: { value: unknown; context: unknown }): RunView {
  // The actor of `httpTeam` has no coordinator, and keeps its view ready in its context.
  const kept = (snapshot.context as { view?: RunView } | undefined)?.view;
  const view = kept ?? views.get(snapshot) ?? describeRun(snapshot);
  views.set(snapshot, view);
  return view;
}

function describeRun(snapshot: { value: unknown; context: unknown }): RunView {
  const context = snapshot.context as CoordinatorContext | undefined;
  // An actor that was given a bad task or bad options is in error from the start, and has no context.
  if (!context?.node) {
    return {
      runId: '',
      route: 'standard',
      phase: 'closed',
      delegations: [],
      signals: [],
      conflicts: [],
      questions: [],
      usage: { ...NO_USAGE },
    };
  }
  const { route, phase } = snapshot.value as { route: Route; phase: Phase | Partial<Record<Phase, unknown>> };
  const { published, ending } = context;
  const { outcome } = ending;
  let signals: RoutedSignal[] | undefined;
  let conflicts: Conflict[] | undefined;
  return {
    ...clone({
      runId: outcome?.runId ?? published?.runId ?? '',
      route,
      phase: typeof phase === 'string' ? phase : (Object.keys(phase)[0] as Phase),
      delegations: outcome?.results ?? context.delegations.map((work) => describeDelegation(work, context)),
      questions: outcome?.questions ?? published?.questions ?? [],
      usage: outcome?.usage ?? published?.usage ?? NO_USAGE,
    }),
    // A subscriber selects after each signal, so reading all signals each time would take quadratic time.
    get signals() {
      signals ??= clone(signalsOf(context));
      return signals;
    },
    get conflicts() {
      conflicts ??= clone(outcome?.conflicts ?? conflictsOf(context));
      return conflicts;
    },
  };
}

function describeDelegation(work: Delegation, { published }: CoordinatorContext): DelegationView {
  const { id, digest, superseded, confidence, output, error } = work;
  const progress = published?.progress[work.key];
  const status = work.status === 'working' ? (progress === undefined ? 'waiting' : 'running') : work.status;
  return {
    id,
    specialist: digest.handoff.to,
    digest,
    status,
    superseded,
    progress: progress || undefined,
    confidence,
    output,
    error,
  };
}
