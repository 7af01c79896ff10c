import * as z from 'zod/mini';
import { delegationId, digestToText } from '../../digest/digest.js';
import type { Result } from '../../machines/outcome.js';
import type { Route } from '../../routes/route.js';
import type {
  ArbitrateArgs,
  Coordinator,
  SynthesizeArgs,
  Toolkit,
  VerifyArgs,
} from '../../runtime/functions.js';
import { count } from '../../runtime/run-options.js';
import { SignalboxError } from '../../values/error.js';
import { isRecord, type Json } from '../../values/json.js';
import { isStandardSchema, type StandardSchema } from '../../values/standard-schema.js';
import { callModel } from './call-model.js';
import { chooseModels, type ModelOptions, type WithFallbacks } from './choose-model.js';
import { requireText } from './describe-failure.js';
import { modelStep } from './model-step.js';
import { DATA_RULE, paragraphs, quote, section } from './quote-data.js';
import {
  caps,
  describeTask,
  quoteActions,
  quoteConflicts,
  quoteResults,
  quoteSignals,
  standing,
} from './quote-run.js';
import { requestJson, toFormat } from './request-json.js';
import type { Caller } from './send-request.js';
import { streamText } from './stream-answer.js';
import { type CoordinatorSettings, writePlan } from './write-plan.js';

/** What {@link modelCoordinator} takes. */
export interface ModelCoordinatorOptions<Output = Json> extends ModelOptions {
  /**
   * Types and checks the team's output, whether it is a synthesis, a direct answer or a single result.
   * @default none, and the output is the model's text or the single result
   */
  outputSchema?: StandardSchema<Output>;
  /**
   * With `'auto'`, a single result is the output as it is. With `'always'`, the model writes the reply to it too.
   * @default 'auto'
   */
  synthesize?: 'auto' | 'always';
  /** Checks each output against its acceptance criteria, at one more call a result. Default `false`. */
  verify?: boolean;
  /** How many characters results may take in one prompt, at least 1,000. Cuts are marked. Default 40,000. */
  maxResultChars?: number;
}

const ownFields = {
  outputSchema: z.optional(z.custom(isStandardSchema, 'must be a Standard Schema, such as a zod schema')),
  synthesize: z.optional(z.enum(['auto', 'always'])),
  verify: z.optional(z.boolean()),
  maxResultChars: count(1000),
};
const findings = z.object({ unmet: z.array(z.string()) });
const ruling = z.object({ decision: z.nullish(z.string()) });

/**
 * A coordinator whose digests, arbitration and synthesis are a model's. The run's output is the model's text,
 * or the only result as it is. Spread it to replace a function with your own.
 *
 * @example
 * const coordinator = modelCoordinator({
 *   model: [anthropic('claude-sonnet-4-5'), openai('gpt-5')],
 *   outputSchema: z.object({ ship: z.boolean(), reason: z.string() }),
 * });
 */
export function modelCoordinator<Output = Json>(
  options: WithFallbacks<ModelCoordinatorOptions<Output>>,
): Coordinator<unknown, Result, NoInfer<Output>, NoInfer<Output>>;
/** `ReturnType` and `Parameters` read this last signature, and so give `Json` rather than `unknown`. */
export function modelCoordinator(options: ModelCoordinatorOptions): Coordinator<unknown, Result, Json, Json>;
export function modelCoordinator(options: WithFallbacks<ModelCoordinatorOptions<unknown>>): Coordinator {
  const models = chooseModels(options, 'modelCoordinator', ownFields);
  const { outputSchema, maxResultChars = caps.results } = options;
  const withModel =
    <Args extends Toolkit & { route: Route }, Value>(
      work: (caller: Caller, args: Args, settings: CoordinatorSettings) => Promise<Value>,
    ) =>
    async (args: Args) => {
      const format = outputSchema && (await toFormat(outputSchema));
      return work({ ...models[args.route], toolkit: args }, args, { format, maxResultChars });
    };

  return {
    digest: withModel(writePlan),
    arbitrate: withModel(arbitrate),
    synthesize: withModel(options.synthesize === 'always' ? synthesize : passOrSynthesize),
    ...(options.verify && { verify: withModel(verify) }),
  };
}

async function verify(
  caller: Caller,
  { digest, output }: VerifyArgs,
  { maxResultChars }: CoordinatorSettings,
) {
  const { value } = await requestJson(caller, {
    purpose: 'verify',
    system: `Check a result against its brief. In "unmet", list word for word each acceptance criterion that it does not meet. ${DATA_RULE}`,
    prompt: paragraphs(
      section('Brief', digestToText(digest)),
      quote({ source: { result: delegationId(digest) }, value: output }, maxResultChars),
    ),
    format: await toFormat(findings),
  });
  return { unmet: value.unmet.filter((criterion) => criterion.trim()) };
}

async function arbitrate(
  caller: Caller,
  { task, conflict, results }: ArbitrateArgs,
  { maxResultChars }: CoordinatorSettings,
) {
  try {
    const { value } = await requestJson(caller, {
      purpose: 'arbitrate',
      system: `Decide a conflict in your team by its evidence. In "decision", say what holds and why, or give null if the evidence does not settle it. ${DATA_RULE}`,
      prompt: paragraphs(
        describeTask(task),
        quoteResults(results, maxResultChars),
        quoteConflicts([conflict]),
      ),
      format: await toFormat(ruling),
    });
    return value.decision?.trim() ? { decision: value.decision } : undefined;
  } catch (error) {
    // A model that cannot put its decision into words has not decided, which need not end the run.
    if (error instanceof SignalboxError && error.code === 'invalid-output') return undefined;
    throw error;
  }
}

/** A single result needs no call, unless a conflict stands or the result does not fit the output schema. */
async function passOrSynthesize(caller: Caller, args: SynthesizeArgs, settings: CoordinatorSettings) {
  const [only, ...others] = standing(args.results);
  if (only?.status === 'done' && others.length === 0 && standing(args.conflicts).length === 0) {
    if (!settings.format) return only.output;
    const checked = await settings.format.strict['~standard'].validate(only.output);
    if (!checked.issues && !losesEveryField(only.output, checked.value)) return checked.value;
  }
  return synthesize(caller, args, settings);
}

/** A schema whose fields are all optional accepts any object, and keeps nothing of an unrelated one. */
function losesEveryField(before: unknown, after: unknown): boolean {
  if (!isRecord(before) || !isRecord(after)) return false;
  const names = Object.keys(before);
  return names.length > 0 && !names.some((name) => name in after);
}

async function synthesize(
  caller: Caller,
  args: SynthesizeArgs,
  { format, maxResultChars }: CoordinatorSettings,
): Promise<unknown> {
  const system = `Answer the ticket from your team's results. Keep names, figures and links exact, follow decided conflicts, and say what failed or is still in doubt. ${DATA_RULE}`;
  const content = paragraphs(
    describeTask(args.task),
    quoteResults(args.results, maxResultChars),
    quoteActions(args.results),
    quoteSignals(args.signals.filter(({ type }) => type !== 'signal.handoff' && type !== 'signal.conflict')),
    quoteConflicts(args.conflicts),
  );
  if (format)
    return (await requestJson(caller, { purpose: 'synthesize', system, prompt: content, format })).value;
  return modelStep(caller, 'synthesis', async (traced) =>
    requireText(
      await callModel(traced, {
        purpose: 'synthesize',
        system,
        messages: [{ role: 'user', content }],
        live: true,
        answer: streamText(args.write),
      }),
    ),
  );
}
