import type { Toolkit } from '../../runtime/functions.js';
import { clip } from '../../values/clip.js';
import { toReason } from '../../values/error.js';
import { clone, fingerprint, isRecord, type Json } from '../../values/json.js';
import type { Validation } from '../../values/standard-schema.js';
import type { RunnableTool } from './prepare-tools.js';

export interface ApprovalQuestion {
  text: string;
  data: { tool: string; input: Json; reason?: string };
}

/** A person's answer. `edited` holds the parsed input that they gave in place of the model's. */
export type Approval = { approved: true; edited?: { value: unknown } } | { approved: false; reason?: string };

/** A call whose input a person may edit. `input` is as the model gave it. */
export interface EditableCall {
  tool: RunnableTool;
  input: unknown;
}

const MAX_REASON = 4000;

export function toQuestion(tool: string, input: Json, reason?: string): ApprovalQuestion {
  return { text: `Allow the tool ${tool} to run?`, data: { tool, input, ...(reason && { reason }) } };
}

/** Asks whether a call may run. Without `call`, such as for a call that a provider runs, its input cannot be edited. */
export function askApproval(
  { ask }: Toolkit,
  key: string,
  question: ApprovalQuestion,
  call?: EditableCall,
): Promise<Approval> {
  const standard = {
    validate: (answer: unknown) => readAnswer(answer, question.data.input, call),
    jsonSchema: { input: () => describeAnswer(call?.tool) },
  };
  return ask(key, { ...question, kind: 'approval', schema: { '~standard': standard } });
}

export function describeDenial(reason?: string): string {
  const denial = 'A person denied this call, and it did not run.';
  return reason ? `${denial} Their reason: ${JSON.stringify(reason)}` : `${denial} Do not try it again.`;
}

async function readAnswer(answer: unknown, shown: Json, call?: EditableCall): Promise<Validation<Approval>> {
  if (answer === true) return { value: { approved: true } };
  if (!isRecord(answer) || answer.approved !== true) {
    const reason = isRecord(answer) ? answer.reason : answer;
    return { value: { approved: false, reason: typeof reason === 'string' ? clip(reason, MAX_REASON) : '' } };
  }
  const refuse = (message: string) => ({ issues: [{ message }] });
  // An edit under a wrong name would otherwise run the input that the person meant to replace.
  const unknown = Object.keys(answer).find((field) => !['approved', 'input', 'reason'].includes(field));
  if (unknown !== undefined)
    return refuse(`it has the unknown field "${clip(unknown, 100)}". Put an edit in "input".`);
  // A form may send back the input that it showed. Parsing that again would apply a transform twice.
  if (!('input' in answer) || fingerprint(answer.input) === fingerprint(shown)) {
    return { value: { approved: true } };
  }
  if (!call) return refuse('the input of this call cannot be edited. Answer true or false.');
  try {
    const edit = withOriginals(answer.input, shown, call.tool.restore(clone(call.input)));
    return { value: { approved: true, edited: { value: await call.tool.parseEdit(edit) } } };
  } catch (error) {
    return refuse(toReason(error, 'invalid-answer').message);
  }
}

/** A field that the person left as it was shown gets the model's value back, so that it is transformed only once. */
function withOriginals(edit: unknown, shown: unknown, original: unknown): unknown {
  if (original !== undefined && fingerprint(edit) === fingerprint(shown)) return original;
  if (!isRecord(edit) || !isRecord(shown) || !isRecord(original)) return edit;
  return Object.fromEntries(
    Object.entries(edit).map(([name, item]) => [name, withOriginals(item, shown[name], original[name])]),
  );
}

function describeAnswer(tool?: RunnableTool) {
  const { $schema: _dialect, ...input } = tool?.jsonSchema ?? {};
  // With an id of its own, the tool's schema stays the root for its references.
  const id = JSON.stringify(input).includes('"$ref"') && { $id: 'urn:signalbox:tool-input' };
  const properties = {
    approved: { type: 'boolean' },
    ...(tool && { input: { ...id, ...input } }),
    reason: { type: 'string' },
  };
  return {
    anyOf: [
      { type: 'boolean' },
      { type: 'string', description: 'A refusal, with its reason.' },
      { type: 'object', properties, required: ['approved'], additionalProperties: false },
    ],
  };
}
