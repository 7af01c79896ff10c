import { delegationId } from '../digest/digest.js';
import { type Delegation, isOpen } from '../machines/delegations.js';
import type { Draft, PassedPlan } from '../machines/effects.js';
import type { RunEvent } from '../machines/run-event.js';
import { SignalboxError, toReason } from '../values/error.js';
import { clone } from '../values/json.js';
import { describeIssues } from '../values/standard-schema.js';
import { Core } from './core/core.js';
import type { Entry } from './core/entry.js';
import type { RunRequest } from './runner/backend.js';
import { isCancel } from './runner/command-intake.js';
import { schemaIdOf } from './schema-id.js';
import type { StoredRun } from './store/read-journal.js';
import type { TeamDefinition } from './team-definition.js';

/** A run that is only being cancelled needs none of the team's code. */
export const onlyCancels = (request: RunRequest): boolean =>
  'resume' in request && (request.resume.commands ?? []).some(isCancel);

/**
 * Replays a stored run to see whether today's code can finish it, and throws `team-changed` if not.
 * Returns the run with today's names for its specialists.
 */
export async function fitToTeam(
  team: TeamDefinition,
  stored: StoredRun,
  { check = true } = {},
): Promise<StoredRun> {
  if (stored.entries.length === 0) return stored;
  const { core, entries, schemaIds } = replayWithTeam(team, stored.entries);
  try {
    const changes = check ? await findChanges({ core, schemaIds }, team, '', []) : [];
    if (changes.length === 0) return { ...stored, entries };
    const message = `This code cannot finish the run "${core.runId}", which is left as it was. ${changes.join(' ')}`;
    throw new SignalboxError('team-changed', message, { retryable: false });
  } finally {
    core.root?.stop();
  }
}

/** Replays a journal with today's names for its specialists. The caller stops `core.root`. */
export function replayWithTeam(team: TeamDefinition, stored: Entry[]) {
  const core = new Core().start();
  const schemaIds = new Map<string, string>();
  const events: RunEvent[] = [];
  const entries = stored.map((given) => {
    const job = given.type === 'done' ? core.jobs.find(given.job) : undefined;
    if (job && given.type === 'done' && given.outputSchema) schemaIds.set(job.node.key, given.outputSchema);
    const entry = rename(given, job ? job.effect.name === 'digest' && teamAt(team, job.node.lineage) : team);
    events.push(...core.apply(entry).events);
    return entry;
  });
  return { core, entries, events, schemaIds };
}

const teamAt = (root: TeamDefinition, lineage: string[]) =>
  lineage.reduce<TeamDefinition | undefined>((team, name) => team?.specialists.get(name)?.team, root);

/** A delegation keeps its id, because stored events, signals and other digests refer to it. */
function rename(entry: Entry, team: TeamDefinition | undefined | false): Entry {
  if (!team || team.renamed.size === 0) return entry;
  const copy = clone(entry);
  for (const { digest } of plansIn(copy).flatMap(({ digests }) => digests)) {
    const to = team.renamed.get(digest.handoff.to);
    if (to !== undefined) digest.handoff = { ...digest.handoff, id: delegationId(digest), to };
  }
  return copy;
}

/** For a `start` entry, or the result of `digest`. */
function plansIn(entry: Entry): PassedPlan[] {
  if (entry.type === 'start') return entry.config.fork?.rounds.map(({ plan }) => plan) ?? [];
  const draft = entry.type === 'done' ? (entry.value as Draft) : undefined;
  return draft?.kind === 'plan' ? [draft.plan] : [];
}

/** What keeps one coordinator, and the teams beneath it, from going on. */
async function findChanges(
  replayed: { core: Core; schemaIds: Map<string, string> },
  team: TeamDefinition,
  key: string,
  path: string[],
): Promise<string[]> {
  const { core, schemaIds } = replayed;
  const { delegations = [], draft, assignment } = core.contextAt(key, path) ?? {};
  if (!assignment) return [];
  const changes: string[] = [];
  const describe = (name: string) => `"${name}" of the team "${team.config.name}"`;
  const require = (name: string, wasTeam: boolean) => {
    const member = team.specialists.get(name);
    if (!member)
      changes.push(
        `It needs the specialist ${describe(name)}. If that has a new name, say so in \`renamed\`.`,
      );
    else if (wasTeam !== (member.team !== undefined))
      changes.push(
        `The specialist ${describe(name)} ${wasTeam ? 'is no longer' : 'has become'} a nested team.`,
      );
    return member;
  };

  const plans = [draft?.plan, ...(assignment.forkedRounds ?? []).map(({ plan }) => plan)];
  for (const { digest, config } of plans.flatMap((plan) => plan?.digests ?? []))
    require(digest.handoff.to, config.team !== undefined);
  for (const work of delegations) {
    const name = work.digest.handoff.to;
    // Work that is only being verified has its output already.
    const inner = isOpen(work) && work.output === undefined ? require(name, work.isTeam)?.team : undefined;
    if (inner) changes.push(...(await findChanges(replayed, inner, work.key, [...path, work.id])));
    const misfit = await describeMisfit(team, work, schemaIds.get(work.key));
    if (misfit) changes.push(misfit);
  }
  return [...new Set(changes)];
}

/** A stored output has been through the transforms of the schema `before`, so it need not fit that same one again. */
export async function describeMisfit(
  team: TeamDefinition,
  { digest, superseded, output }: Delegation,
  before: string | undefined,
): Promise<string | undefined> {
  const name = digest.handoff.to;
  const schema = team.specialists.get(name)?.outputSchema;
  if (!schema || superseded || output === undefined || !before || before === schemaIdOf(schema))
    return undefined;
  const problem = await (async () => schema['~standard'].validate(clone(output)))().then(
    ({ issues }) => issues && describeIssues(issues),
    (error) => toReason(error, '').message,
  );
  return (
    problem &&
    `The stored output of "${name}" of the team "${team.config.name}" does not fit its new outputSchema: ${problem}.`
  );
}
