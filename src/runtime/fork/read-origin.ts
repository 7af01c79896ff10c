import type { CoordinatorContext } from '../../machines/coordinator-context.js';
import type { Phase } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import { COORDINATOR, type Routing } from '../../signals/signal.js';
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
  ledger: Ledger;
  /** What the root team's specialists and the app sent. */
  signals: (Routing & { round: number })[];
  /** The ids of the delegations whose escalation blocked the run. */
  escalated: string[];
  /** It waits for a person in the middle of writing a plan. */
  isPlanning: boolean;
  /** The schema that checked each output, by its delegation's key. */
  schemaIds: Map<string, string>;
}

/** Replays a run that has ended or waits. */
export async function readOrigin(team: TeamDefinition, run: RunKey): Promise<Origin> {
  const { runId } = run;
  requireTeam(await findRun(team.store, run), team.config.name);
  const stored = await team.store.journal.readEntries(run).catch(throwStoreFailure);
  const { core, events, schemaIds } = replayWithTeam(team, migrateEntries(stored, run));
  const context = core.contextAt('', []);
  core.root?.stop();
  if (!context || core.status === 'running')
    throw new SignalboxError(
      'run-locked',
      `The run "${runId}" is still running. Fork it once it ends or waits.`,
    );

  const signals: Origin['signals'] = [];
  const escalated: string[] = [];
  let round = 0;
  let phase: Phase | undefined;
  for (const event of events) {
    const [id] = event.path;
    if (event.type === 'digest.accepted' && id === undefined) round = event.round;
    if (event.type === 'phase.changed' && id === undefined) phase = event.phase;
    if (event.type !== 'signal.routed') continue;
    if (event.signal.type === 'signal.escalation') escalated.push(...event.path.slice(0, 1));
    else if (event.path.length <= 1 && event.signal.from !== COORDINATOR) signals.push({ ...event, round });
  }
  const isUnresolved = core.outcome?.status !== 'completed' && context.notes.escalations.length > 0;
  return {
    runId,
    context,
    ledger: core.ledger,
    signals,
    escalated: isUnresolved ? escalated : [],
    isPlanning: phase === 'digesting',
    schemaIds,
  };
}
