import { delegationId } from '../digest/digest.js';
import { isOpen } from '../machines/delegations.js';
import type { Draft } from '../machines/effects.js';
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
  const core = new Core().start();
  const schemaIds = new Map<string, string>();
  try {
    const entries = stored.entries.map((given) => {
      const job = given.type === 'done' ? core.jobs.find(given.job) : undefined;
      if (job && given.type === 'done' && given.outputSchema) schemaIds.set(job.node.key, given.outputSchema);
      const entry = job?.effect.name === 'digest' ? rename(given, teamAt(team, job.node.lineage)) : given;
      core.apply(entry);
      return entry;
    });
    const changes = check ? await findChanges({ core, schemaIds }, team, '', []) : [];
    if (changes.length === 0) return { ...stored, entries };
    const message = `This code cannot finish the run "${core.runId}", which is left as it was. ${changes.join(' ')}`;
    throw new SignalboxError('team-changed', message, { retryable: false });
  } finally {
    core.root?.stop();
  }
}

const teamAt = (root: TeamDefinition, lineage: string[]) =>
  lineage.reduce<TeamDefinition | undefined>((team, name) => team?.specialists.get(name)?.team, root);

/** A delegation keeps its id, because stored events, signals and other digests refer to it. */
function rename(entry: Entry, team: TeamDefinition | undefined): Entry {
  if (!team?.renamed.size) return entry;
  const copy = clone(entry) as Entry & { value: Draft };
  for (const { digest } of copy.value.kind === 'plan' ? copy.value.plan.digests : []) {
    const to = team.renamed.get(digest.handoff.to);
    if (to !== undefined) digest.handoff = { ...digest.handoff, id: delegationId(digest), to };
  }
  return copy;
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

  for (const { digest, config } of draft?.plan?.digests ?? [])
    require(digest.handoff.to, config.team !== undefined);
  for (const work of delegations) {
    const name = work.digest.handoff.to;
    // Work that is only being verified has its output already.
    const inner = isOpen(work) && work.output === undefined ? require(name, work.isTeam)?.team : undefined;
    if (inner) changes.push(...(await findChanges(replayed, inner, work.key, [...path, work.id])));

    // A stored output has been through its schema's transforms, so it need not fit that same schema again.
    const schema = team.specialists.get(name)?.outputSchema;
    const [before, now] = [schemaIds.get(work.key), schemaIdOf(schema)];
    if (!schema || work.superseded || work.output === undefined || !before || before === now) continue;
    const problem = await (async () => schema['~standard'].validate(clone(work.output)))().then(
      ({ issues }) => issues && describeIssues(issues),
      (error) => toReason(error, '').message,
    );
    if (problem)
      changes.push(`The stored output of ${describe(name)} does not fit its new outputSchema: ${problem}.`);
  }
  return [...new Set(changes)];
}
