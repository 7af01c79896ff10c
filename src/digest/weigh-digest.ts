import type { Digest, Rejection } from './digest.js';
import { isPlaceholder } from './is-placeholder.js';
import type { TicketIndex } from './read-ticket.js';
import { noWeight, type TextWeight, weighText } from './weigh-text.js';

export { readTicket, type TicketIndex } from './read-ticket.js';

export interface Weight {
  rejections: Rejection[];
  substance: number;
  thin: boolean;
}

// The next three are measured in specific words added to the ticket. `ENOUGH` is low, because refusing an honest
// digest does more harm than accepting a thin one.
const ENOUGH = 1.5;
const THIN_BELOW = 3.5;
const HALF_SUBSTANCE = 8;
/** A digest that adds only one distinct word is dummy text, such as "test" in every field. */
const FEWEST_WORDS = 2;
/** New words count double in the problem statement, because a short honest digest names its subject there. */
const PROBLEM_WEIGHT = 2;
/**
 * If this share of a digest's new words is filler, its clauses that do not mention the ticket's subject count for
 * nothing.
 */
const ALL_FILLER = 0.8;

/** The fields that every specialist needs, with advice on how to fix each. */
const ADVICE = {
  problemStatement: 'Say what this specialist must find out or change, and name the things at stake.',
  acceptanceCriteria: 'Give at least one condition that can be checked on the result of this very task.',
  'handoff.deliverable': 'Say what must come back, and what it must hold.',
};
const REQUIRED_FIELDS = Object.keys(ADVICE) as (keyof typeof ADVICE)[];

const ECHO =
  'The digest repeats the ticket and adds nothing specific. Add your own thinking: what to examine, ' +
  'what you know or have decided, and criteria that can be checked on the result.';

/** Judges what a digest adds to its ticket. `handoff.to`, `id` and `inputs` are addresses, and add nothing. */
export function weighDigest(digest: Digest, ticket: TicketIndex): Weight {
  const seen = new Set<number>();
  const fields = weighFields(digest, ticket, seen);
  const whole = sum(Object.values(fields).map(({ weight }) => weight));
  const problem = fields.problemStatement.weight;
  const added = measureAddition(whole, problem);

  const saysSomething = seen.size >= FEWEST_WORDS && whole.specific > 0;
  const lacking = !saysSomething || !(added >= ENOUGH || isTerse(whole) || describesWork(problem, whole));
  const echo = lacking && isEcho(whole, ticket);
  const rejections: Rejection[] = [];
  if (echo) {
    const path = Object.entries(fields).find(([, { weight }]) => weight.copied > 0)?.[0];
    rejections.push({ code: 'echo', path, message: ECHO });
  }
  for (const path of REQUIRED_FIELDS) {
    const { placeholder } = fields[path];
    // A problem statement such as "look into it" is refused even if the criteria are good.
    const generic = lacking ? !echo : path === 'problemStatement' && isOnlyFiller(problem);
    if (!placeholder && !generic) continue;
    const fault = placeholder ? 'is blank or a placeholder' : 'would fit any task';
    rejections.push({ code: 'empty', path, message: `${path} ${fault}. ${ADVICE[path]}` });
  }
  return {
    rejections,
    substance: Math.round((100 * added) / (added + HALF_SUBSTANCE)) / 100,
    thin: rejections.length === 0 && added < THIN_BELOW,
  };
}

function weighFields(digest: Digest, ticket: TicketIndex, seen: Set<number>) {
  const weigh = (texts: string[]) => {
    const field = { weight: noWeight(), placeholder: true };
    for (const text of new Set(texts)) {
      if (isPlaceholder(text)) continue;
      field.placeholder = false;
      weighText(text, ticket, seen, field.weight);
    }
    return field;
  };
  return {
    problemStatement: weigh([digest.problemStatement]),
    acceptanceCriteria: weigh(digest.acceptanceCriteria),
    'handoff.deliverable': weigh([digest.handoff.deliverable]),
    decisions: weigh(digest.decisions),
    recalledContext: weigh([digest.recalledContext]),
  };
}

/** The more of a digest is known filler, the likelier it is that its unknown words are filler too. */
function measureAddition(whole: TextWeight, problem: TextWeight): number {
  const fillerShare = whole.filler / (whole.filler + whole.specific || 1);
  const trust = Math.max(0, 1 - fillerShare / ALL_FILLER);
  return whole.onSubject + trust * (whole.offSubject + (PROBLEM_WEIGHT - 1) * problem.offSubject);
}

/** Whether the digest copies a large part of the ticket, or has little besides copied words. */
function isEcho({ copied, filler, task, specific }: TextWeight, ticket: TicketIndex): boolean {
  return copied > 0 && copied >= Math.min(4, ticket.wordCount / 2, filler + task + specific);
}

/** Whether the digest is short but specific, with almost no filler: "Review the change for security problems". */
function isTerse({ copied, filler, task, specific }: TextWeight): boolean {
  return copied <= 2 * specific + task / 2 && 2 * filler <= specific + task / 8;
}

/**
 * Whether the problem statement describes real work, such as "Draft a polite reply that explains the delay". Honest
 * statements are often polite, so filler counts only in the other fields. Pointing words ("this", "you") are the
 * exception. The weights come from a logistic regression on the benchmark's tuning briefs.
 */
function describesWork(problem: TextWeight, whole: TextWeight): boolean {
  // A clearly specific problem statement is enough, even with generic criteria.
  if (problem.specific >= 3 + 2 * problem.filler + problem.copied) return true;
  const filler = Math.min(problem.pointing, 1) + whole.filler - problem.filler;
  const plain = whole.task - problem.task + whole.copied;
  return 2 * problem.specific + problem.task >= 1.5 * filler + 0.5 * plain;
}

function isOnlyFiller({ copied, filler, task, specific }: TextWeight): boolean {
  return filler > 0 && copied + task + specific === 0;
}

function sum(weights: TextWeight[]): TextWeight {
  const total = noWeight();
  for (const weight of weights) {
    total.onSubject += weight.onSubject;
    total.offSubject += weight.offSubject;
    total.filler += weight.filler;
    total.task += weight.task;
    total.specific += weight.specific;
    total.pointing += weight.pointing;
    total.copied += weight.copied;
  }
  return total;
}
