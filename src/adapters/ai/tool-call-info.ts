import { SignalboxError } from '../../values/error.js';

/** What a tool can learn about the call that runs it. */
export interface ToolCallInfo {
  runId: string;
  /** The same when this call runs again after a crash, and different for every other call. */
  idempotencyKey: string;
}

/**
 * Reads the run's id and the call's idempotency key from the second argument of a tool's `execute`.
 * It throws if the tool was not called by a model specialist.
 *
 * @example
 * const refund = tool({
 *   inputSchema: z.object({ order: z.int() }),
 *   execute: ({ order }, options) => payments.refund(order, toolCallInfo(options).idempotencyKey),
 * });
 */
export function toolCallInfo(options: { toolCallId: string }): ToolCallInfo {
  const { runId, idempotencyKey } = (options ?? {}) as Partial<ToolCallInfo>;
  if (typeof runId === 'string' && typeof idempotencyKey === 'string') return { runId, idempotencyKey };
  throw new SignalboxError(
    'invalid-options',
    "toolCallInfo() needs the second argument of a tool's execute, in a call by a model specialist.",
  );
}
