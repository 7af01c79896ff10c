import type { JSONSchema7 } from 'ai';
import { ROUTES } from '../../routes/route.js';
import type { DigestArgs, DigestReturn } from '../../runtime/functions.js';
import { isRecord } from '../../values/json.js';
import { callModel, type Reply } from './call-model.js';
import { modelStep } from './model-step.js';
import { choiceOf, listOf, objectOf, text, withoutBlanks } from './portable-schema.js';
import { DATA_RULE, paragraphs, quote, section } from './quote-data.js';
import {
  describeSpending,
  describeTask,
  quoteActions,
  quoteAttachments,
  quoteConflicts,
  quoteRecall,
  quoteResults,
  quoteSignals,
} from './quote-run.js';
import { type Format, requestJson } from './request-json.js';
import { resolveName } from './resolve-name.js';
import type { Caller } from './send-request.js';
import { streamDirectAnswer } from './stream-answer.js';
import { findJson, parseJson } from './unwrap-reply.js';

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

/** What a model coordinator's options mean for each of its functions. */
export interface CoordinatorSettings {
  maxResultChars: number;
  /** Absent when the team's output is text. */
  format: Format<unknown> | undefined;
}

/** One call gives route and plan. The gate judges it, and its rejections are the repair prompt of the next. */
export async function writePlan(caller: Caller, args: DigestArgs, settings: CoordinatorSettings) {
  const { format, maxResultChars } = settings;
  const { content, stablePrefixes } = describeSituation(args, maxResultChars);
  const schema = format?.plain ? `, in this schema: ${JSON.stringify(format.plain)}` : '.';
  const request = {
    purpose: 'digest',
    system: paragraphs(SYSTEM, format && `If you give an answer, write it as JSON text${schema}`),
    messages: [{ role: 'user' as const, content }],
    json: planSchema(args.roster.map(({ name }) => name)),
    stablePrefixes,
    answer: format ? undefined : streamDirectAnswer(args.write),
  };
  const reply = await modelStep(caller, 'plan', (traced) => callModel(traced, request));
  const plan = readPlan(reply, args);
  if (!format || !isRecord(plan) || !('answer' in plan)) return plan as DigestReturn;
  const situation = paragraphs(describeMaterial(args), describeFindings(args, maxResultChars));
  return { answer: await fitAnswer(caller, plan.answer, format, situation) };
}

/** A plan holds its answer as text, so the answer is checked and repaired apart from the plan. */
async function fitAnswer(caller: Caller, answer: unknown, format: Format<unknown>, situation: string) {
  const text = typeof answer === 'string' ? answer : JSON.stringify(answer);
  const json = parseJson(text);
  for (const candidate of json === undefined ? [text] : [format.restore(json), text]) {
    const checked = await format.strict['~standard'].validate(candidate);
    if (!checked.issues) return checked.value;
  }
  const { value } = await requestJson(caller, {
    purpose: 'answer',
    system: `Answer the ticket. ${DATA_RULE}`,
    prompt: situation,
    format,
    first: { text, cutOff: false, paused: false },
  });
  return value;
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

/** What changes least comes first, so that a provider can cache it. */
function describeSituation(args: DigestArgs, maxResultChars: number) {
  const roster = section(
    'Specialists',
    args.roster.map(({ name, description }) => `${name}: ${description}`),
  );
  const task = paragraphs(roster, describeMaterial(args), quoteRecall(args.recalled));
  const content = paragraphs(task, describeFindings(args, maxResultChars), describeRound(args));
  // Most runs plan once, so the task is worth the price of caching only in a run that plans again.
  const plansAgain = args.round > 1 || args.rejections.length > 0;
  return { content, stablePrefixes: plansAgain ? [roster.length, task.length] : [roster.length] };
}

function describeMaterial({ task }: DigestArgs): string {
  return paragraphs(describeTask(task), quoteAttachments(task));
}

function describeFindings({ results, signals, conflicts }: DigestArgs, maxResultChars: number): string {
  return paragraphs(
    quoteResults(results, maxResultChars),
    quoteActions(results),
    quoteSignals(signals),
    quoteConflicts(conflicts),
  );
}

function describeRound(args: DigestArgs): string {
  const { rejections, refused } = args;
  return paragraphs(
    `This is round ${args.round}, on the ${args.route} route, which allows ${args.envelope.maxDelegations} delegations.`,
    describeSpending(args.usage, args.budget),
    args.results.length > 0 &&
      'Delegate only what is missing, failed or in doubt. If nothing is, give the answer.',
    refused !== undefined &&
      quote({ source: { refused: 'your last plan' }, value: refused }, MAX_DRAFT_CHARS),
    section(
      'Your last plan was refused. Send the whole plan again as JSON, and fix this',
      rejections.map(({ code, path, message }) => `${code}${path ? ` at ${path}` : ''}: ${message}`),
    ),
  );
}

/** Undoes the blanks that a portable schema forces. Whatever else is wrong is left for the gate to name. */
function readPlan(reply: Reply, args: DigestArgs): unknown {
  if (reply.cutOff) return `${reply.text}\n[cut off at the output limit: write a shorter plan]`;
  const found = findJson(reply.text) ?? reply.text;
  if (!isRecord(found)) return found;
  const { delegate = [], route, next, answer, cannotProceed } = withoutBlanks(found);
  if (!Array.isArray(delegate)) return { delegate, route, next };
  if (delegate.length === 0 && cannotProceed !== undefined) return { cannotProceed };
  if (delegate.length === 0 && answer !== undefined) return { answer };
  return { delegate: resolveNames(delegate.map(readDigest), args), route, next };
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

/** An input may name a delegation by its specialist, so inputs are resolved after all the specialists are. */
function resolveNames(digests: unknown[], { roster, results, task }: DigestArgs): unknown[] {
  const specialists = roster.map(({ name }) => name);
  const handoffs = digests.map((digest) => isRecord(digest) && digest.handoff).filter(isRecord);
  for (const handoff of handoffs) if (handoff.to) handoff.to = resolveName(handoff.to, specialists);

  const ids = [...handoffs.map(({ id, to }) => id ?? to), ...results.map(({ id }) => id)];
  const sources = [
    ...new Set([
      ...ids,
      ...Object.keys(task.attachments),
      ...(task.history ?? []).flatMap(({ attachments }) => attachments ?? []),
    ]),
  ].filter((id) => typeof id === 'string');
  for (const handoff of handoffs) {
    if (Array.isArray(handoff.inputs))
      handoff.inputs = handoff.inputs.map((input) => resolveName(input, sources));
  }
  return digests;
}
