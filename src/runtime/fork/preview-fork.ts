import type { Rejection } from '../../digest/digest.js';
import { definitionOf } from '../team-definition.js';
import { draftFork, type ForkOptions } from './prepare-fork.js';

/** What `team.fork` would do with these options, by delegation id. Nothing is stored or called. */
export async function previewFork(
  team: unknown,
  runId: string,
  options?: ForkOptions,
): Promise<{ rejections: Rejection[]; redone: string[]; reused: string[] }> {
  const { chosen, rejections } = await draftFork(definitionOf(team), runId, options);
  const idsOf = (kept: boolean) =>
    chosen.filter(({ work, isKept }) => isKept === kept && !work.superseded).map(({ work }) => work.id);
  return { rejections, redone: idsOf(false), reused: idsOf(true) };
}
