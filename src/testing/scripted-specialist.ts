import * as z from 'zod/mini';
import { type Clock, systemClock } from '../runtime/clock.js';
import type { Brief, ExecuteArgs } from '../runtime/functions.js';
import { amount } from '../runtime/run-options.js';
import { type Specialist, specialist } from '../runtime/specialist.js';
import type { SpecialistOptions } from '../runtime/team-definition.js';
import type { RoutedSignal, Signal } from '../signals/signal.js';
import { requireShape } from '../values/check-shape.js';
import { SignalboxError } from '../values/error.js';
import type { Spending } from '../values/usage.js';

/** What a scripted specialist does on one call, in the order of these fields. */
export interface ScriptedCall<Output = unknown> {
  signals?: readonly Signal[];
  spend?: Spending;
  /** How long it then takes, on the clock in its options. */
  delayMs?: number;
  /** It throws this message, and does not return. */
  error?: string;
  output?: Output;
}

/** A specialist that follows a script, and records what it is told. */
export interface ScriptedSpecialist<Output = unknown> extends Specialist<Output> {
  /** Each call's brief, with the signals that had come for it by its end. */
  readonly calls: readonly (Brief & { signals: RoutedSignal[] })[];
}

/** A specialist's options, and the run's clock if the script has a delay. */
export interface ScriptedOptions extends Partial<SpecialistOptions> {
  /** Default: the system's. */
  clock?: Clock;
}

const scriptSchema = z.array(
  z.strictObject({
    signals: z.optional(z.array(z.unknown())),
    spend: z.optional(z.unknown()),
    delayMs: amount,
    error: z.optional(z.string()),
    output: z.optional(z.unknown()),
  }),
);

/** Each call, a retry too, takes the next item of `script`. One past its end fails with `unexpected-call`. */
export function scriptedSpecialist<Output = null>(
  script: readonly ScriptedCall<Output>[],
  { clock = systemClock, description = 'A scripted specialist', ...options }: ScriptedOptions = {},
): ScriptedSpecialist<Output> {
  requireShape(scriptSchema, script, 'script', 'invalid-options');
  const calls: ScriptedSpecialist['calls'][number][] = [];

  async function execute({
    digest,
    inputs,
    constraints,
    route,
    send,
    spend,
    inbox,
    abortSignal,
  }: ExecuteArgs) {
    const call = script[calls.length];
    const signals = inbox.read();
    calls.push({ digest, inputs, constraints, route, signals });
    if (!call) {
      const message = `"${digest.handoff.to}" got call ${calls.length}, and its script has ${script.length}.`;
      throw new SignalboxError('unexpected-call', message, { retryable: false });
    }
    for (const signal of call.signals ?? []) send(signal);
    if (call.spend) spend(call.spend);
    if (call.delayMs) await sleep(clock, call.delayMs, abortSignal);
    signals.push(...inbox.read());
    if (call.error !== undefined) throw new Error(call.error);
    return call.output as Output;
  }

  // Not enumerable, since `createTeam` refuses a specialist with a field that it does not know.
  return Object.defineProperty(specialist({ ...options, description, execute }), 'calls', {
    value: calls,
  }) as ScriptedSpecialist<Output>;
}

function sleep(clock: Clock, ms: number, abortSignal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.setTimer(ms, resolve);
    abortSignal.addEventListener('abort', () => resolve(cancel()));
  });
}
