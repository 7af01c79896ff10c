import * as z from 'zod/mini';

/** The brief that a coordinator must write before it may delegate. It is all that a specialist sees. */
export interface Digest {
  /** The problem as the coordinator understands it, for this specialist. */
  problemStatement: string;
  /** What must hold of the result. At least one. */
  acceptanceCriteria: string[];
  /** What is known already. May be empty. */
  recalledContext: string;
  /** What the coordinator has settled. May be empty. */
  decisions: string[];
  handoff: {
    /** A specialist's name. */
    to: string;
    /** What must come back. */
    deliverable: string;
    /** Unique in its plan; default `to`. A later plan reuses it to redo that work. */
    id?: string;
    /** Attachments, or ids of delegations whose output it needs. */
    inputs?: string[];
  };
}

/** Why the gate refused a digest or a plan. Later releases may add codes. */
export type RejectionCode =
  | 'malformed'
  | 'echo'
  | 'empty'
  | 'repeat'
  | 'unknown-target'
  | 'unknown-input'
  | 'cycle'
  | 'over-envelope'
  | 'policy';

/** One reason for a refusal. Its message says how to fix the problem. */
export interface Rejection {
  code: RejectionCode;
  /** The field at fault, such as `delegate[0].acceptanceCriteria`. */
  path?: string;
  message: string;
}

const name = z.string().check(z.trim(), z.minLength(1));

/** Models often write a specialist's name as `['researcher']`. That has only one meaning, so it is accepted. */
const specialistName = z.pipe(
  z.transform((to: unknown) => (Array.isArray(to) && to.length === 1 ? to[0] : to)),
  name,
);

export const digestSchema: z.ZodMiniType<Digest> = z.object({
  problemStatement: z.string(),
  acceptanceCriteria: z.array(z.string()).check(z.minLength(1)),
  recalledContext: z.string(),
  decisions: z.array(z.string()),
  handoff: z.object({
    to: specialistName,
    deliverable: z.string(),
    id: z.optional(name),
    inputs: z.optional(z.array(z.string())),
  }),
});

export function delegationId(digest: Digest): string {
  return digest.handoff.id ?? digest.handoff.to;
}

/** Writes a digest as prose. A nested team gets this text as its ticket. */
export function digestToText(digest: Digest): string {
  const list = (title: string, items: string[]) =>
    items.length > 0 ? `${title}:\n${items.map((item) => `- ${item}`).join('\n')}` : '';
  return [
    digest.problemStatement,
    list('Acceptance criteria', digest.acceptanceCriteria),
    digest.recalledContext && `Known already: ${digest.recalledContext}`,
    list('Decisions', digest.decisions),
    `Deliverable: ${digest.handoff.deliverable}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
