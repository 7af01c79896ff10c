import type { CoordinatorContext } from '../../machines/coordinator-context.js';
import { addDelegations, type Delegation } from '../../machines/delegations.js';
import type { PassedPlan } from '../../machines/effects.js';
import {
  type Delivery,
  disputeKey,
  type ForkedRound,
  fillKept,
  keptId,
} from '../../machines/forked-round.js';
import type { Phase } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import { COORDINATOR } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import { replayWithTeam } from '../check-team.js';
import type { Ledger } from '../core/ledger.js';
import { findRun, migrateEntries, requireTeam, throwStoreFailure } from '../store/read-journal.js';
import type { TeamDefinition } from '../team-definition.js';

/** What a fork needs to know of the run that it starts from. */
export interface Origin {
  runId: string;
  /** The root coordinator's. */
  context: CoordinatorContext;
  /** Those of the root team. For a fork that stopped early, also those of the rounds that it did not reach. */
  delegations: Delegation[];
  ledger: Ledger;
  /** The ledger's keys that it inherited, if it is a fork itself. */
  inherited: string[];
  /** What the root team's specialists and the app sent. */
  deliveries: (Delivery & { round: number })[];
  /** What `arbitrate` decided, under the keys that the conflicts have in the fork. */
  decisions: Record<string, string>;
  /** The ids of the delegations whose escalation blocked the run. */
  escalated: string[];
  /** What follows its last round. */
  next: PassedPlan['next'];
  /** The schema that checked each output, by its delegation's key. */
  schemaIds: Map<string, string>;
}

/** Replays a run that has ended or waits. */
export async function readOrigin(team: TeamDefinition, run: RunKey): Promise<Origin> {
  const { runId } = run;
  requireTeam(await findRun(team.store, run), team.config.name);
  const stored = await team.store.journal.readEntries(run).catch(throwStoreFailure);
  const { core, entries, events, schemaIds } = replayWithTeam(team, migrateEntries(stored, run));
  const context = core.contextAt('', []);
  core.root?.stop();
  if (!context || core.status === 'running')
    throw new SignalboxError(
      'run-locked',
      `The run "${runId}" is still running. Fork it once it ends or waits.`,
    );

  const deliveries: Origin['deliveries'] = [];
  const escalated: string[] = [];
  let round = 0;
  let phase: Phase | undefined;
  for (const event of events) {
    const [id] = event.path;
    if (event.type === 'digest.accepted' && id === undefined) round = event.round;
    if (event.type === 'phase.changed' && id === undefined && event.phase !== 'closing') phase = event.phase;
    if (event.type !== 'signal.routed') continue;
    if (event.signal.type === 'signal.escalation') escalated.push(...event.path.slice(0, 1));
    else if (event.path.length <= 1 && event.signal.from !== COORDINATOR)
      deliveries.push({ ...event, round });
  }
  const isUnresolved = core.outcome?.status !== 'completed' && context.notes.escalations.length > 0;
  const fork = entries[0]?.type === 'start' ? entries[0].config.fork : undefined;
  const ahead = roundsAhead(context, fork?.rounds ?? []);
  const wasPlanning = phase === 'digesting' || phase === 'steering';
  const decided = context.notes.disputes.flatMap((dispute) => {
    const { decision } = dispute.conflict;
    return decision === undefined ? [] : [[disputeKey(dispute, keptId), decision]];
  });
  return {
    runId,
    context,
    delegations: ahead.reduce((all, forked) => addRound(all, forked, context), context.delegations),
    ledger: core.ledger,
    inherited: Object.keys(fork?.actions ?? {}),
    deliveries: [
      ...deliveries,
      ...ahead.flatMap((one) => one.deliveries.map((sent) => ({ ...sent, round: one.number }))),
    ],
    decisions: Object.fromEntries(decided),
    escalated: isUnresolved ? escalated : [],
    next: ahead.at(-1)?.plan.next ?? (wasPlanning ? 'digest' : context.round.next),
    schemaIds,
  };
}

function roundsAhead({ assignment, delegations }: CoordinatorContext, rounds: ForkedRound[]): ForkedRound[] {
  const reached = delegations.at(-1)?.round ?? 0;
  return assignment.forkedRounds ? rounds.filter(({ number }) => number > reached) : [];
}

function addRound(all: Delegation[], forked: ForkedRound, { assignment }: CoordinatorContext): Delegation[] {
  const { number: round, plan } = forked;
  const setting = { key: '', round, route: plan.route, attachments: assignment.task.attachments };
  return fillKept(addDelegations(all, plan.digests, setting), forked);
}
