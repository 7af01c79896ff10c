import type { JSONSchema7 } from 'ai';
import { ROUTES } from '../../routes/route.js';
import type { DigestArgs } from '../../runtime/functions.js';
import { isRecord } from '../../values/json.js';
import { choiceOf, listOf, objectOf, text } from './portable-schema.js';
import { listSources } from './read-plan.js';

const MAX_CHOICES = 100;
/** Some providers refuse an enum with long values, or with values that JSON must escape. */
const PLAIN_NAME = /^[^"\\\p{Cc}]{1,128}$/u;

/** A model writes the fields in this order, so it states the problem before it says what must come back. */
export function planSchema(args: DigestArgs): JSONSchema7 {
  const roster = args.roster.map(({ name }) => name);
  const digest = objectOf({
    problemStatement: text,
    acceptanceCriteria: listOf(text),
    recalledContext: text,
    decisions: listOf(text),
    handoff: objectOf({
      to: roster.length > 0 ? choiceOf(roster) : text,
      deliverable: text,
      id: text,
      inputs: listOf(inputSchema(args, roster)),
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

/** A plan makes up its own ids, so an input is free text until the model has invented one that names nothing. */
function inputSchema(args: DigestArgs, roster: string[]): JSONSchema7 {
  const { rejections, refused } = args;
  if (!rejections.some(({ code }) => code === 'unknown-input')) return text;
  const digests = isRecord(refused) && Array.isArray(refused.delegate) ? refused.delegate : [];
  const names = [...new Set([...listSources(digests, args), ...roster])];
  return names.length <= MAX_CHOICES && names.every((name) => PLAIN_NAME.test(name)) ? choiceOf(names) : text;
}
