import * as z from 'zod/mini';
import { checkShape, requireShape } from '../values/check-shape.js';
import { toReason } from '../values/error.js';
import { toJson } from '../values/json.js';
import { type Digest, digestSchema, type Rejection } from './digest.js';
import { readTicket, type TicketIndex, weighDigest } from './weigh-digest.js';

/** The gate's verdict on one digest. */
export interface DigestVerdict {
  accepted: boolean;
  rejections: Rejection[];
  /** How much the coordinator added, from 0 to 1. Scores may change between releases. */
  substance: number;
  /** The digest was accepted, but it adds little to the ticket. */
  thin: boolean;
}

const optionsSchema = z.object({ ticket: z.string() });

/**
 * Checks that a digest is well formed and adds something to its ticket. The check compares words, so many
 * paraphrases pass. A bad digest gives rejections and never an error.
 *
 * @example
 * const { accepted, rejections } = checkDigest(digest, { ticket: 'Can 4.2 ship today?' });
 * if (!accepted) console.log(rejections.map(({ message }) => message));
 */
export function checkDigest(digest: unknown, options: { ticket: string }): DigestVerdict {
  const { ticket } = requireShape(optionsSchema, options, 'checkDigest options', 'invalid-options');
  return examineDigest(digest, readTicket(ticket)).verdict;
}

/** Returns the verdict. If the digest is well formed, it also returns the parsed digest. */
export function examineDigest(
  given: unknown,
  ticket: TicketIndex,
): { verdict: DigestVerdict; digest?: Digest } {
  const parsed = parseDigest(given);
  if (Array.isArray(parsed))
    return { verdict: { accepted: false, rejections: parsed, substance: 0, thin: false } };
  const { rejections, substance, thin } = weighDigest(parsed, ticket);
  return { verdict: { accepted: rejections.length === 0, rejections, substance, thin }, digest: parsed };
}

function parseDigest(given: unknown): Digest | Rejection[] {
  try {
    const checked = checkShape(digestSchema, toJson(given, 'digest', 'digest'), 'A digest');
    if (!checked.flaws) return checked.value;
    return checked.flaws.map(({ path, message }) => ({ code: 'malformed', ...(path && { path }), message }));
  } catch (error) {
    return [{ code: 'malformed', message: toReason(error, 'malformed').message }];
  }
}
