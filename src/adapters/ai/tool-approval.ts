import type { FlexibleSchema, ModelMessage } from 'ai';
import type { Awaitable } from '../../runtime/functions.js';
import { SignalboxError } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

const STATUSES = ['not-applicable', 'approved', 'denied', 'user-approval'] as const;

type Status = (typeof STATUSES)[number];

/** Whether a call may run. `user-approval` asks a person. */
export type ApprovalStatus = Status | { type: Status; reason?: string } | undefined;

interface ApprovalFunctions<Input = unknown> {
  // As methods, these also accept a function that names the types of its own tool's input and context.
  forAll(options: {
    toolCall: { toolCallId: string; toolName: string; input: unknown };
    tools: unknown;
    toolsContext: unknown;
    runtimeContext: unknown;
    messages: ModelMessage[];
  }): Awaitable<ApprovalStatus>;
  forOne(
    input: Input,
    options: { toolCallId: string; messages: ModelMessage[]; toolContext: unknown; runtimeContext: unknown },
  ): Awaitable<ApprovalStatus>;
}

/** The `toolApproval` setting of AI SDK 7: one function for all tools, or a status or function for each. */
export type ToolApproval<Tools = Record<string, unknown>> =
  | ApprovalFunctions['forAll']
  | { [Name in keyof Tools]?: ApprovalStatus | ApprovalFunctions<InputOf<Tools[Name]>>['forOne'] };

type InputOf<Tool> = Tool extends { inputSchema: FlexibleSchema<infer Input> } ? Input : unknown;

export function isApprovalStatus(value: unknown): value is ApprovalStatus {
  const type = isRecord(value) ? value.type : (value ?? 'not-applicable');
  return STATUSES.includes(type as Status);
}

export const EXPECTED_STATUS = `one of ${STATUSES.join(', ')}`;

/** An unknown status must never count as permission. */
export function readApprovalStatus(status: unknown, toolName: string): { type: Status; reason?: string } {
  if (isApprovalStatus(status)) {
    return typeof status === 'string' ? { type: status } : (status ?? { type: 'not-applicable' });
  }
  const message = `toolApproval gave an invalid status for ${toolName}. It must be ${EXPECTED_STATUS}.`;
  throw new SignalboxError('invalid-options', message, { retryable: false });
}
