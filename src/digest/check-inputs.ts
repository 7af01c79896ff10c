import { clip } from '../values/clip.js';
import { type Digest, delegationId, type Rejection } from './digest.js';

interface Sources {
  attachments: string[];
  standing: { id: string; hasOutput: boolean }[];
}

const MAX_LIST_LENGTH = 2000;

/** Every input must name exactly one thing that exists, and no delegation may wait on itself. */
export function checkInputs(plan: Digest[], { attachments, standing }: Sources): Rejection[] {
  if (!plan.some((digest) => digest.handoff.inputs?.length)) return [];
  const inputsById = new Map(plan.map((digest) => [delegationId(digest), digest.handoff.inputs ?? []]));
  const delegations = new Set([
    ...inputsById.keys(),
    ...standing.filter((w) => w.hasOutput).map((w) => w.id),
  ]);
  const material = new Set(attachments);

  const namesOneThing = (name: string) => material.has(name) !== delegations.has(name);
  const explain = (name: string, ownId: string): Omit<Rejection, 'path'> => {
    if (material.has(name)) {
      const message = `"${name}" names both an attachment and a delegation. Give the delegation another handoff.id.`;
      return { code: 'malformed', message };
    }
    const problem = standing.some((work) => work.id === name)
      ? 'has no output'
      : 'is no attachment or delegation';
    const choices = [...material, ...[...delegations].filter((id) => id !== ownId)].join(', ');
    const advice = choices
      ? `Choose from: ${clip(choices, MAX_LIST_LENGTH)}. Or remove it.`
      : 'Leave inputs empty.';
    return { code: 'unknown-input', message: `"${clip(name, 80)}" ${problem}. ${advice}` };
  };

  const rejections = plan.flatMap((digest, index) => {
    const invalid = digest.handoff.inputs?.find((name) => !namesOneThing(name));
    return invalid === undefined
      ? []
      : [{ ...explain(invalid, delegationId(digest)), path: `delegate[${index}].handoff.inputs` }];
  });
  const cycle = rejections.length === 0 ? findCycle(inputsById) : undefined;
  if (!cycle) return rejections;
  const index = plan.findIndex((digest) => delegationId(digest) === cycle[0]);
  const message = `A delegation waits on itself: ${cycle.join(' > ')}. Remove one of these inputs.`;
  return [{ code: 'cycle', path: `delegate[${index}].handoff.inputs`, message }];
}

function findCycle(inputsById: Map<string, string[]>): string[] | undefined {
  const cleared = new Set<string>();
  const search = (ids: Iterable<string>, trail: string[]): string[] | undefined => {
    for (const id of ids) {
      if (trail.includes(id)) return [...trail.slice(trail.indexOf(id)), id];
      if (cleared.has(id)) continue;
      const cycle = search(inputsById.get(id) ?? [], [...trail, id]);
      if (cycle) return cycle;
      cleared.add(id);
    }
    return undefined;
  };
  return search(inputsById.keys(), []);
}
