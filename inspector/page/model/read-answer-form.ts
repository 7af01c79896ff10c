import type { Question } from '../../../src/machines/outcome.js';
import { isRecord, type Json } from '../../../src/values/json.js';

/** How the page lets a person answer a question. */
export type AnswerForm =
  /** `input` is the tool's input, if an edit of it is accepted. */
  | { type: 'approval'; takesReason: boolean; input?: Json }
  | { type: 'choice'; options: Json[] }
  | { type: 'free'; format: 'text' | 'json' };

type Schema = Record<string, unknown>;

const MAX_OPTIONS = 12;

export function readAnswerForm({ kind, schema, data }: Question): AnswerForm {
  const root: Schema = isRecord(schema) ? schema : {};
  const branches = (Array.isArray(root.anyOf) ? root.anyOf : [root]).filter(isRecord) as Schema[];
  const accepts = (type: string) => branches.some((branch) => [branch.type].flat().includes(type));

  if (kind === 'approval' && (schema === undefined || accepts('boolean'))) {
    // Code that has not asked for a reason may take any value but `false` for a yes.
    const fields = branches.map(({ properties }) => properties).find(isRecord) ?? {};
    const input =
      'approved' in fields && 'input' in fields && isRecord(data) ? (data.input as Json) : undefined;
    return { type: 'approval', takesReason: 'approved' in fields && 'reason' in fields, input };
  }
  if (root.type === 'boolean') return { type: 'choice', options: [true, false] };
  if (Array.isArray(root.enum) && root.enum.length <= MAX_OPTIONS)
    return { type: 'choice', options: root.enum };
  return { type: 'free', format: schema === undefined || accepts('string') ? 'text' : 'json' };
}

export function parseTyped(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`That is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}
