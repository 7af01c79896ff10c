import * as z from 'zod/mini';
import { digestToText } from '../../digest/digest.js';
import type { Policy } from '../../runtime/functions.js';
import { chooseModels, type ModelOptions, type WithFallbacks } from './choose-model.js';
import { DATA_RULE, paragraphs, quote, quoteAll } from './quote-data.js';
import { caps } from './quote-run.js';
import { requestJson, toFormat } from './request-json.js';

const SYSTEM = `A coordinator wrote a digest to brief a specialist on a ticket. The user's corrections, if any, are part of the ticket. Your "verdict" is "deny" if the digest only says the ticket again in other words or another language. It is "allow" if it adds thought of its own: a narrower problem, checkable criteria, known facts or decisions. In "reason", say in one sentence what it adds or lacks. ${DATA_RULE}`;

const judgement = z.object({ reason: z.optional(z.string()), verdict: z.enum(['allow', 'deny']) });

/**
 * A policy that denies a digest which only paraphrases its ticket, as the lexical gate cannot. It allows
 * escalations and outputs without a call. A policy is the same on every route, so it uses the `standard` model.
 */
export function modelJudge(options: WithFallbacks<ModelOptions>): Policy {
  const { standard } = chooseModels(options, 'modelJudge');

  return async (args) => {
    if (args.type !== 'digest') return { verdict: 'allow' };
    const prompt = paragraphs(
      quote({ source: { ticket: 'from the user' }, value: args.task.ticket }, caps.results),
      quoteAll(
        args.task.corrections.map((value) => ({ source: { correction: 'from the user' }, value })),
        caps.results,
      ),
      quote({ source: { digest: 'from the coordinator' }, value: digestToText(args.digest) }),
    );
    const request = { purpose: 'judge', system: SYSTEM, prompt, format: await toFormat(judgement) };
    const { value } = await requestJson({ ...standard, toolkit: args }, request);
    if (value.verdict === 'allow') return { verdict: 'allow' };
    return {
      verdict: 'deny',
      reason: `The digest only paraphrases the ticket. ${value.reason ?? ''}`.trim(),
    };
  };
}
