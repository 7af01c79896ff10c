import type { JSONSchema7 } from 'ai';
import { ROUTES } from '../../routes/route.js';
import type { DigestArgs, DigestReturn } from '../../runtime/functions.js';
import { isRecord, type Json } from '../../values/json.js';
import { callModel, type Reply } from './call-model.js';
import { choiceOf, listOf, objectOf, text, withoutBlanks } from './portable-schema.js';
import { DATA_RULE, paragraphs, quote, section } from './quote-data.js';
import {
  describeTask,
  quoteAttachments,
  quoteConflicts,
  quoteRecall,
  quoteResults,
  quoteSignals,
} from './quote-run.js';
import type { Caller } from './send-request.js';
import { findJson } from './unwrap-reply.js';

const SYSTEM = `You coordinate a team. Think the ticket through, then write a digest for each piece of work. A specialist sees only its digest, its inputs and the constraints, never the ticket, so give it every fact that it needs. A digest that repeats the ticket or holds filler is refused. ${DATA_RULE}

Answer with one JSON object:
- route: "fast" for a simple task, "standard", or "deep" for wide or contested work. Deeper routes allow more delegations.
- delegate: a list of digests, each with
  - problemStatement: the problem as you understand it, for this specialist
  - acceptanceCriteria: a list of checkable conditions, at least one
  - recalledContext: what is known already, or ""
  - decisions: a list of what you have settled, and the ids of any delegations that it should signal
  - handoff: { to: a specialist, deliverable: what must come back, id: unique in the plan ("" means the specialist's name; an earlier id redoes that work), inputs: a list of attachment names, and ids of delegations whose output it needs }
- next: "synthesize", or "digest" to see the results and plan again
- answer: "", or with no delegations, the whole answer if no specialist is needed
- cannotProceed: "", or with no delegations, why the task cannot be done`;

const MAX_DRAFT_CHARS = 24_000;

/** One call gives route and plan. The gate judges it, and its rejections are the repair prompt of the next. */
export async function writePlan(caller: Caller, args: DigestArgs, maxResultChars: number) {
  const content = describeSituation(args, maxResultChars);
  const json = planSchema(args.roster.map(({ name }) => name));
  const reply = await args.step(
    'plan',
    () =>
      callModel(caller, { purpose: 'digest', system: SYSTEM, messages: [{ role: 'user', content }], json }),
    { kind: 'model' },
  );
  return readPlan(reply) as DigestReturn<Json>;
}

function planSchema(roster: string[]): JSONSchema7 {
  const digest = objectOf({
    problemStatement: text,
    acceptanceCriteria: listOf(text),
    recalledContext: text,
    decisions: listOf(text),
    handoff: objectOf({
      to: roster.length > 0 ? choiceOf(roster) : text,
      deliverable: text,
      id: text,
      inputs: listOf(text),
    }),
  });
  return objectOf({
    route: choiceOf(ROUTES),
    delegate: listOf(digest),
    next: choiceOf(['synthesize', 'digest']),
    answer: text,
    cannotProceed: text,
  });
}

function describeSituation(args: DigestArgs, maxResultChars: number): string {
  const { roster, rejections, refused } = args;
  return paragraphs(
    section(
      'Specialists',
      roster.map(({ name, description }) => `${name}: ${description}`),
    ),
    describeTask(args.task),
    quoteAttachments(args.task),
    quoteRecall(args.recalled),
    quoteResults(args.results, maxResultChars),
    quoteSignals(args.signals),
    quoteConflicts(args.conflicts),
    `This is round ${args.round}, on the ${args.route} route, which allows ${args.envelope.maxDelegations} delegations.`,
    args.results.length > 0 &&
      'Delegate only what is missing, failed or in doubt. If nothing is, give the answer.',
    refused !== undefined &&
      quote({ source: { refused: 'your last plan' }, value: refused }, MAX_DRAFT_CHARS),
    section(
      'Your last plan was refused. Send the whole plan again as JSON, and mend this',
      rejections.map(({ code, path, message }) => `${code}${path ? ` at ${path}` : ''}: ${message}`),
    ),
  );
}

/** Undoes the blanks that a portable schema forces. Whatever else is wrong is left for the gate to name. */
function readPlan(reply: Reply): unknown {
  if (reply.cutOff) return `${reply.text}\n[cut off at the output limit: write a shorter plan]`;
  const found = findJson(reply.text) ?? reply.text;
  if (!isRecord(found)) return found;
  const { delegate = [], route, next, answer, cannotProceed } = withoutBlanks(found);
  if (!Array.isArray(delegate)) return { delegate, route, next };
  if (delegate.length === 0 && cannotProceed !== undefined) return { cannotProceed };
  if (delegate.length === 0 && answer !== undefined) return { answer };
  return { delegate: delegate.map(readDigest), route, next };
}

function readDigest(digest: unknown): unknown {
  if (!isRecord(digest)) return digest;
  const { recalledContext = '', decisions = [], handoff } = withoutBlanks(digest);
  return {
    ...digest,
    recalledContext,
    decisions,
    handoff: isRecord(handoff) ? withoutBlanks(handoff) : handoff,
  };
}
