import * as z from 'zod/mini';
import { checkShape, requireShape } from '../values/check-shape.js';
import { toReason } from '../values/error.js';
import { toJson } from '../values/json.js';
import { type Digest, digestSchema, type Rejection } from './digest.js';
import { readTicket, type TicketIndex, weighDigest } from './weigh-digest.js';

/** What the gate makes of one digest. */
export interface DigestVerdict {
  accepted: boolean;
  rejections: Rejection[];
  /** How much the coordinator added, from 0 to 1. Scores may change between releases. */
  substance: number;
  /** It passed, but with little. */
  thin: boolean;
}

const optionsSchema = z.object({ ticket: z.string() });

/**
 * The gate's pure core: is this a well-formed digest that adds something to its ticket?
 * It compares words, so it cannot see a true paraphrase. It never throws for a bad digest.
 */
export function checkDigest(digest: unknown, options: { ticket: string }): DigestVerdict {
  const { ticket } = requireShape(optionsSchema, options, 'checkDigest options', 'invalid-options');
  return examineDigest(digest, readTicket(ticket)).verdict;
}

/** The verdict, and the digest as the schema reads it if it has the shape. */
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
