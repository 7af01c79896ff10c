import { assertEvent } from 'xstate';
import { allowsBroadcast } from '../../routes/envelope.js';
import { admitSignal, type SignalState } from '../../signals/admit-signal.js';
import { tallySignals } from '../../signals/gather-consensus.js';
import { readSignals } from '../../signals/read-signals.js';
import { APP, type RoutedSignal, type Routing, signalLimits } from '../../signals/signal.js';
import type { Json } from '../../values/json.js';
import type { RecordedSignal } from '../coordinator-events.js';
import { type ActionArgs, assign, enqueueActions } from '../coordinator-setup.js';
import { amend, type Delegation, isOpen } from '../delegations.js';
import { settleDisputes } from '../disputes.js';
import { disputeKey } from '../forked-round.js';
import { nextToArbitrate } from '../guards.js';
import { notify, report } from '../notices.js';
import { redoAffectedWork } from './forking.js';
import { findOpen, updateDelegations } from './update-delegations.js';

const FLOODED: Partial<Delegation> = {
  status: 'failed',
  error: {
    code: 'signal-flood',
    message: `It sent more than the limit of ${signalLimits.urgent} urgent signals.`,
  },
};

/** The coordinator hears a signal first: it decides its fate, passes it on, and then acts on it. */
export const routeSignal = enqueueActions((args) => {
  const { context, event, enqueue } = args;
  const { sender, output = null, ...signal } = event as RecordedSignal;
  const { state, fate, reason } = passOn(
    args,
    context.board,
    signal,
    sender === '' ? undefined : signal.from,
  );
  enqueue.assign({ board: state });

  if (signal.type === 'signal.escalation' && fate !== 'suppressed')
    return enqueue.raise({
      type: 'escalation.raised',
      escalation: { signal, lineage: context.node.lineage },
    });
  const work = findOpen(context, sender);
  if (!work) return;
  if (signal.type === 'signal.confidence' && signal.level === 'blocker')
    return enqueue.raise({ type: 'blocker.raised', key: sender, summary: signal.summary });
  const change = reason === 'flood' ? FLOODED : changeFor(work, signal, output);
  if (change) updateDelegations(args, amend(context.delegations, sender, change));
  if (context.round.forked) enqueue(redoAffectedWork);
});

function changeFor(work: Delegation, signal: RoutedSignal, output: Json): Partial<Delegation> | undefined {
  if (signal.type === 'signal.confidence') return { confidence: signal.level };
  if (signal.type !== 'signal.handoff') return undefined;
  return {
    handoff: work.handoff === undefined ? output : work.handoff,
    confidence: signal.confidence ?? work.confidence,
  };
}

export const keepForNextPlan = assign(({ context: { notes }, event }) => {
  const { sender: _sender, ...signal } = event as RecordedSignal;
  return { notes: { ...notes, early: [...notes.early, signal] } };
});

export const routeEarlySignals = enqueueActions((args) => {
  const { notes } = args.context;
  if (notes.early.length === 0) return;
  const board = notes.early.reduce(
    (state, signal) => passOn(args, state, signal, signal.from === APP ? undefined : signal.from).state,
    args.context.board,
  );
  args.enqueue.assign({ board, notes: { ...notes, early: [] } });
});

/** `senderId` is absent for a signal from the app. */
function passOn(
  { context, enqueue }: ActionArgs,
  board: SignalState | undefined,
  signal: RoutedSignal,
  senderId?: string,
) {
  const { envelope, round, delegations } = context;
  const admitted = admitSignal(board, signal, {
    peers: round.peers,
    maxSignals: envelope.maxSignals,
    maxRecipients: envelope.maxRecipients,
    broadcast: allowsBroadcast(envelope.route),
  });
  const { recipients } = admitted;
  for (const id of recipients)
    if (delegations.some((work) => work.id === id && isOpen(work))) enqueue.sendTo(id, signal);
  if (round.forked && recipients.length > 0)
    enqueue.assign({
      round: ({ context: { round } }) => ({
        ...round,
        deliveries: [...round.deliveries, { signal, recipients }],
      }),
    });
  enqueue(reportRouting(admitted, senderId));
  return admitted;
}

const reportRouting = ({ signal, fate, recipients, reason }: Routing, senderId?: string) =>
  report({ type: 'signal.routed', signal, fate, recipients, ...(reason && { reason }) }, senderId);

/** Moves the round's signals into the notes, with its consensus gathered and its conflicts listed. */
export const closeRound = enqueueActions(({ context: { node, round, board, notes }, enqueue }) => {
  if (!board && round.peers.length === 0) return;
  const reading = readSignals(board);
  const { disputes: undecided, tallies } = settleDisputes(
    notes.disputes,
    { ...reading, redone: round.peers },
    `r${round.number}${node.key}.`,
  );
  const disputes = undecided.map((dispute) => {
    const decision = round.forked?.decisions[disputeKey(dispute)];
    return decision === undefined ? dispute : { ...dispute, conflict: { ...dispute.conflict, decision } };
  });
  const gathered = tallies.flatMap(tallySignals);
  for (const signal of gathered) enqueue(reportRouting({ signal, fate: 'delivered', recipients: [] }));
  enqueue.assign({
    board: undefined,
    round: { ...round, peers: [] },
    notes: { ...notes, disputes, signals: [...notes.signals, ...reading.heard, ...gathered] },
  });
});

export const pickConflict = assign(({ context }) => {
  const { round, notes } = context;
  const arbitrated = nextToArbitrate(context);
  const isMinor = !notes.disputes[arbitrated]?.conflict.blocking;
  return { round: { ...round, arbitrated, minorConflicts: round.minorConflicts + Number(isMinor) } };
});

export const keepDecision = enqueueActions(({ context: { notes, round }, event, enqueue }) => {
  assertEvent(event, 'arbitrate.done');
  const dispute = notes.disputes[round.arbitrated];
  if (!dispute) return;
  const conflict = { ...dispute.conflict, ...event.value };
  enqueue.assign({
    notes: { ...notes, disputes: notes.disputes.with(round.arbitrated, { ...dispute, conflict }) },
  });
  enqueue(report({ type: 'conflict.arbitrated', conflict }));
});

export const queueEscalation = assign(({ context: { notes }, event }) => {
  assertEvent(event, 'escalation.raised');
  return { notes: { ...notes, escalations: [...notes.escalations, event.escalation] } };
});

export const passToRoot = enqueueActions(({ event, enqueue }) => {
  assertEvent(event, 'escalation.raised');
  enqueue(notify({ type: 'escalate', escalation: event.escalation }));
});

/** A deadline is noted in `ending`, so that it holds whichever of several escalations is judged last. */
export const dismissEscalation = assign(({ context }) => {
  const [judged, ...escalations] = context.notes.escalations;
  const notes = { ...context.notes, escalations };
  if (judged?.signal.reason !== 'deadline') return { notes };
  const message = `"${judged.signal.from}" called a deadline: ${judged.signal.summary}`;
  return { notes, ending: { ...context.ending, shortfall: { code: 'deadline', message } } };
});
