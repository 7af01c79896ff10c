import type { DigestArgs, DigestReturn } from '../../runtime/functions.js';
import { isRecord } from '../../values/json.js';
import { callModel } from './call-model.js';
import { modelStep } from './model-step.js';
import { planSchema } from './plan-schema.js';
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
import { CUT_OFF, readPlan } from './read-plan.js';
import { type Format, requestJson } from './request-json.js';
import type { Caller } from './send-request.js';
import { streamDirectAnswer } from './stream-answer.js';
import { parseJson } from './unwrap-reply.js';

/** It holds no example and no template, because a small model copies their words into its own digests. */
const SYSTEM = `You coordinate a team. Think the ticket through, then write a digest for each piece of work that it asks for. One is often enough. A specialist sees only its digest, its inputs and the constraints, never the ticket, so give it every fact that it needs. A digest that repeats the ticket or holds filler is refused. ${DATA_RULE}

Answer with one line of JSON, like {"route":"standard","delegate":[{"problemStatement":...
- route: "fast" for a simple task, "standard", or "deep" for wide or contested work. Deeper routes allow more delegations.
- delegate: a list of digests, each with
  - problemStatement: the problem as you understand it, for this specialist
  - acceptanceCriteria: a list of checkable conditions, at least one
  - recalledContext: what is known already, or ""
  - decisions: a list of what you have settled, and the ids of any delegations that it should signal
  - handoff: { to: a specialist, deliverable: what must come back, id: unique in the plan ("" means the specialist's name; an earlier id redoes that work), inputs: a list of attachment names, and ids of delegations whose output it needs }
- next: "synthesize", unless you must see the results to plan the rest: then "digest"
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
    json: planSchema(args),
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
  return paragraphs(
    `This is round ${args.round}, on the ${args.route} route, which allows up to ${args.envelope.maxDelegations} delegations.`,
    describeSpending(args.usage, args.budget),
    args.results.length > 0 &&
      'Delegate only what is missing, failed or in doubt. If nothing is, give the answer.',
    describeRefusal(args),
  );
}

function describeRefusal({ rejections, refused }: DigestArgs): string {
  // A model that is shown its endless plan writes the same one again.
  if (refused === CUT_OFF)
    return 'Your last plan was cut off at the output limit: write a shorter plan, with fewer digests.';
  return paragraphs(
    refused !== undefined &&
      quote({ source: { refused: 'your last plan' }, value: refused }, MAX_DRAFT_CHARS),
    section(
      'Your last plan was refused. Send the whole plan again as JSON, and fix this',
      rejections.map(({ code, path, message }) => `${code}${path ? ` at ${path}` : ''}: ${message}`),
    ),
  );
}
