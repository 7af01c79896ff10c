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
import type { Json } from '../../values/json.js';
import { callModel } from './call-model.js';
import { chooseModels, type ModelOptions } from './choose-model.js';
import { requireText } from './describe-failure.js';
import { DATA_RULE, paragraphs, quote, section } from './quote-data.js';
import { caps, describeTask, quoteConflicts, quoteResults, quoteSignals, standing } from './quote-run.js';
import { requestJson, toFormat } from './request-json.js';
import type { Caller } from './send-request.js';
import { writePlan } from './write-plan.js';

/** What {@link modelCoordinator} takes. */
export interface ModelCoordinatorOptions extends ModelOptions {
  /** Checks each output against its acceptance criteria, at one more call a result. Default `false`. */
  verify?: boolean;
  /** How many characters results may take in one prompt, at least 1,000. Cuts are marked. Default 40,000. */
  maxResultChars?: number;
}

const ownFields = { verify: z.optional(z.boolean()), maxResultChars: count(1000) };
const findings = z.object({ unmet: z.array(z.string()) });
const ruling = z.object({ decision: z.nullish(z.string()) });

/**
 * A coordinator whose digests, arbitration and synthesis are a model's. The run's output is the model's text,
 * or the only result as it is. Spread it to replace a function with your own.
 */
export function modelCoordinator(options: ModelCoordinatorOptions): Coordinator<unknown, Result, Json, Json> {
  const models = chooseModels(options, 'modelCoordinator', ownFields);
  const cap = options.maxResultChars ?? caps.results;
  const withModel =
    <Args extends Toolkit & { route: Route }, Value>(
      work: (caller: Caller, args: Args, cap: number) => Value,
    ) =>
    (args: Args) =>
      work({ ...models[args.route], toolkit: args }, args, cap);

  return {
    digest: withModel(writePlan),
    arbitrate: withModel(arbitrate),
    synthesize: withModel(synthesize),
    ...(options.verify && { verify: withModel(verify) }),
  };
}

async function verify(caller: Caller, { digest, output }: VerifyArgs, cap: number) {
  const { value } = await requestJson(caller, {
    purpose: 'verify',
    system: `Check a result against its brief. In "unmet", list word for word each acceptance criterion that it does not meet. ${DATA_RULE}`,
    prompt: paragraphs(
      section('Brief', digestToText(digest)),
      quote({ source: { result: delegationId(digest) }, value: output }, cap),
    ),
    format: await toFormat(findings),
  });
  return { unmet: value.unmet.filter((criterion) => criterion.trim()) };
}

async function arbitrate(caller: Caller, { task, conflict, results }: ArbitrateArgs, cap: number) {
  try {
    const { value } = await requestJson(caller, {
      purpose: 'arbitrate',
      system: `Decide a conflict in your team by its evidence. In "decision", say what holds and why, or give null if the evidence does not settle it. ${DATA_RULE}`,
      prompt: paragraphs(describeTask(task), quoteResults(results, cap), quoteConflicts([conflict])),
      format: await toFormat(ruling),
    });
    return value.decision?.trim() ? { decision: value.decision } : undefined;
  } catch (error) {
    // A model that cannot put its decision into words has not decided, which need not end the run.
    if (error instanceof SignalboxError && error.code === 'invalid-output') return undefined;
    throw error;
  }
}

async function synthesize(caller: Caller, args: SynthesizeArgs, cap: number): Promise<Json> {
  const [only, ...others] = standing(args.results);
  if (only?.status === 'done' && others.length === 0 && standing(args.conflicts).length === 0) {
    return only.output as Json;
  }
  const system = `Answer the ticket from your team's results. Keep names, figures and links exact, follow decided conflicts, and say what failed or is still in doubt. ${DATA_RULE}`;
  const content = paragraphs(
    describeTask(args.task),
    quoteResults(args.results, cap),
    quoteSignals(args.signals.filter(({ type }) => type !== 'signal.handoff' && type !== 'signal.conflict')),
    quoteConflicts(args.conflicts),
  );
  return args.step(
    'synthesis',
    async () =>
      requireText(
        await callModel(caller, {
          purpose: 'synthesize',
          system,
          messages: [{ role: 'user', content }],
          live: true,
        }),
      ),
    { kind: 'model' },
  );
}
