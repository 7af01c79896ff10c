import type { DigestArgs } from '../../runtime/functions.js';
import { isRecord } from '../../values/json.js';
import type { Reply } from './call-model.js';
import { withoutBlanks } from './portable-schema.js';
import { resolveName } from './resolve-name.js';
import { findJson } from './unwrap-reply.js';

/** Stands for a plan that did not end. The gate refuses it, as it does any text. */
export const CUT_OFF = '[The plan was cut off at the output limit.]';

/** Undoes the blanks that a portable schema forces. Whatever else is wrong is left for the gate to name. */
export function readPlan(reply: Reply, args: DigestArgs): unknown {
  if (reply.cutOff) return CUT_OFF;
  const found = findJson(reply.text) ?? reply.text;
  if (!isRecord(found)) return found;
  const { delegate = [], route, next, answer, cannotProceed } = withoutBlanks(found);
  if (!Array.isArray(delegate)) return { delegate, route, next };
  if (delegate.length === 0 && cannotProceed !== undefined) return { cannotProceed };
  if (delegate.length === 0 && answer !== undefined) return { answer };
  return { delegate: resolveNames(delegate.map(readDigest), args), route, next };
}

/**
 * A required field that the model left empty is passed on as blank text. The gate then says what to write there, and
 * checks ids and inputs in the same try, which it does not do for a malformed digest.
 */
function readDigest(digest: unknown): unknown {
  if (!isRecord(digest)) return digest;
  const { recalledContext = '', decisions = [], handoff } = withoutBlanks(digest);
  const hasNoCriteria = Array.isArray(digest.acceptanceCriteria) && digest.acceptanceCriteria.length === 0;
  return {
    ...digest,
    ...(hasNoCriteria && { acceptanceCriteria: [''] }),
    recalledContext,
    decisions,
    handoff: isRecord(handoff) ? readHandoff(handoff) : handoff,
  };
}

function readHandoff(handoff: Record<string, unknown>) {
  const filled = withoutBlanks(handoff);
  return typeof handoff.deliverable === 'string' ? { ...filled, deliverable: handoff.deliverable } : filled;
}

/** An input may name a delegation by its specialist, so inputs are resolved after all the specialists are. */
function resolveNames(digests: unknown[], args: DigestArgs): unknown[] {
  const specialists = args.roster.map(({ name }) => name);
  const handoffs = handoffsOf(digests);
  for (const handoff of handoffs) if (handoff.to) handoff.to = resolveName(handoff.to, specialists);

  const sources = listSources(digests, args);
  const existing = listSources([], args);
  for (const handoff of handoffs) {
    if (!Array.isArray(handoff.inputs)) continue;
    // A small model fills every list, if only with the delegation's own id. That asks for nothing, unless the id
    // also names an earlier result or an attachment.
    const isItself = (input: unknown) => input === idOf(handoff) && !existing.some((name) => name === input);
    handoff.inputs = handoff.inputs
      .map((input) => resolveName(input, sources))
      .filter((input) => !isItself(input));
  }
  return digests;
}

/** Every name that an input of these digests may have. */
export function listSources(digests: unknown[], { results, task }: DigestArgs): string[] {
  const names = new Set([
    ...handoffsOf(digests).map(idOf),
    ...results.map(({ id }) => id),
    ...Object.keys(task.attachments),
    ...(task.history ?? []).flatMap(({ attachments }) => attachments ?? []),
  ]);
  return [...names].filter((name) => typeof name === 'string');
}

function handoffsOf(digests: unknown[]) {
  return digests.map((digest) => isRecord(digest) && digest.handoff).filter(isRecord);
}

function idOf({ id, to }: Record<string, unknown>): unknown {
  return id ?? to;
}
