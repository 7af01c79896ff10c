import type { Digest } from '../../digest/digest.js';
import type { Outcome, Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { DelegationView, RunView } from '../../machines/select-run.js';
import { noUsage } from './follow-events.js';

export function emptyView(): RunView {
  return {
    runId: '',
    route: 'standard',
    phase: 'starting',
    delegations: [],
    signals: [],
    conflicts: [],
    questions: [],
    usage: noUsage(),
  };
}

/** For an actor that failed before it had a context. */
const CLOSED: RunView = { ...emptyView(), phase: 'closed' };

/** What a view needs from a snapshot of `httpTeam(...).logic`. The `selectRun` of the root entry gives the same. */
export function selectRun(snapshot: { context: unknown }): RunView {
  return (snapshot.context as { view?: RunView } | undefined)?.view ?? CLOSED;
}

/** The view after one more event. It is the same object if the event changes nothing. */
export function updateView(view: RunView, event: RunEvent): RunView {
  const change = changeOf(view, event);
  return change ? { ...view, ...change } : view;
}

function changeOf(view: RunView, event: RunEvent): Partial<RunView> | undefined {
  const { questions, delegations } = view;
  switch (event.type) {
    case 'question.asked':
      return { questions: [...questions, event.question] };
    case 'question.answered':
    case 'question.withdrawn':
      return { questions: questions.filter(({ id }) => id !== event.id) };
    case 'run.waiting':
      return { usage: event.outcome.usage };
    case 'run.finished':
      return finish(event.outcome);
  }
  if (event.path.length === 1) return changeOfDelegation(view, event);
  if (event.path.length > 0) return undefined;
  switch (event.type) {
    case 'run.started':
      return { runId: event.runId, route: event.route };
    case 'phase.changed':
      return { phase: event.phase };
    case 'route.changed':
      return { route: event.to };
    case 'signal.routed':
      return changeOfDelegation(view, event);
    case 'conflict.arbitrated':
      return { conflicts: [...view.conflicts, event.conflict] };
    case 'digest.accepted':
      return { delegations: addDelegation(delegations, event.id, event.digest) };
    default:
      return undefined;
  }
}

function changeOfDelegation(
  { delegations, signals }: RunView,
  event: RunEvent,
): Partial<RunView> | undefined {
  const [id = ''] = event.path;
  const update = (list: DelegationView[], fields: Partial<DelegationView>) => {
    const latest = list.findLast((one) => one.id === id);
    return { delegations: list.map((one) => (one === latest ? { ...one, ...fields } : one)) };
  };
  switch (event.type) {
    case 'signal.routed': {
      const isKnown = signals.some((signal) => signal.id === event.signal.id);
      return isKnown ? undefined : { signals: [...signals, event.signal] };
    }
    case 'progress':
      return update(delegations, { progress: event.text });
    case 'delegation.started':
      return update(withOpenDelegation(delegations, id, event.specialist), { status: 'running' });
    case 'delegation.reused':
    case 'delegation.finished':
      return update(withOpenDelegation(delegations, id, event.result.specialist), fieldsOf(event.result));
    default:
      return undefined;
  }
}

/** A caller without `inspect` hears of no digest, so its view has an empty one. */
function withOpenDelegation(delegations: DelegationView[], id: string, to: string): DelegationView[] {
  const status = delegations.findLast((one) => one.id === id)?.status;
  if (status === 'waiting' || status === 'running') return delegations;
  return addDelegation(delegations, id, {
    problemStatement: '',
    acceptanceCriteria: [],
    recalledContext: '',
    decisions: [],
    handoff: { to, deliverable: '' },
  });
}

function addDelegation(delegations: DelegationView[], id: string, digest: Digest): DelegationView[] {
  return [
    ...delegations.map((one) => (one.id === id ? { ...one, superseded: true } : one)),
    { id, specialist: digest.handoff.to, digest, status: 'waiting', superseded: false },
  ];
}

function fieldsOf({ status, superseded, confidence, output, error }: Result): Partial<DelegationView> {
  return { status, superseded, confidence, output, error, progress: undefined };
}

function finish({ route, results, conflicts, questions, usage }: Outcome): Partial<RunView> {
  return {
    phase: 'closed',
    route,
    conflicts,
    questions,
    usage,
    ...(results.length > 0 && { delegations: results }),
  };
}
