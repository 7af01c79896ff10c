import type { Toolkit } from '../../runtime/functions.js';
import { clip } from '../../values/clip.js';
import { toReason } from '../../values/error.js';
import { fingerprint, isRecord, type Json } from '../../values/json.js';
import type { Validation } from '../../values/standard-schema.js';
import type { RunnableTool } from './prepare-tools.js';

export interface ApprovalQuestion {
  text: string;
  data: { tool: string; input: Json; reason?: string };
}

/** A person's answer. `edited` holds the parsed input that they gave in place of the model's. */
export type Approval = { approved: true; edited?: { value: unknown } } | { approved: false; reason?: string };

const MAX_REASON = 4000;

export function toQuestion(tool: string, input: Json, reason?: string): ApprovalQuestion {
  return { text: `Allow the tool ${tool} to run?`, data: { tool, input, ...(reason && { reason }) } };
}

/** Asks whether a call may run. Without `tool`, such as for a call that a provider runs, its input cannot be edited. */
export function askApproval(
  { ask }: Toolkit,
  key: string,
  question: ApprovalQuestion,
  tool?: RunnableTool,
): Promise<Approval> {
  const standard = {
    validate: (answer: unknown) => readAnswer(answer, question.data.input, tool),
    jsonSchema: { input: () => describeAnswer(tool) },
  };
  return ask(key, { ...question, kind: 'approval', schema: { '~standard': standard } });
}

export function describeDenial(reason?: string): string {
  const denial = 'A person denied this call, and it did not run.';
  return reason ? `${denial} Their reason: ${JSON.stringify(reason)}` : `${denial} Do not try it again.`;
}

async function readAnswer(answer: unknown, shown: Json, tool?: RunnableTool): Promise<Validation<Approval>> {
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
  if (!tool) return refuse('the input of this call cannot be edited. Answer true or false.');
  try {
    return { value: { approved: true, edited: { value: await tool.parseEdit(answer.input) } } };
  } catch (error) {
    return refuse(toReason(error, 'invalid-answer').message);
  }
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
