import type { Tracer } from '@opentelemetry/api';
import * as z from 'zod/mini';
import type { RunEvent } from '../../machines/run-event.js';
import type { Around } from '../../runtime/functions.js';
import { requireShape } from '../../values/check-shape.js';
import { isRecord } from '../../values/json.js';
import { loadApi } from './load-api.js';
import { TracedRuns } from './traced-runs.js';

/** What {@link telemetry} takes. */
export interface TelemetryOptions {
  /** Default: the global provider's tracer named `xstate-signalbox`. */
  tracer?: Tracer;
  /** Adds tickets, digests, signals, outputs and error messages to spans. Default `false`. */
  recordContent?: boolean;
}

/** Options to spread into those of `createTeam`, or of one run. */
export interface Telemetry {
  onEvent(event: RunEvent): void;
  around: Around;
}

const isTracer = (value: unknown) => isRecord(value) && typeof value.startSpan === 'function';
const optionsSchema = z.strictObject({
  tracer: z.optional(z.custom<Tracer>(isTracer, "must be a tracer, such as provider.getTracer('app')")),
  recordContent: z.optional(z.boolean()),
});

/**
 * OpenTelemetry spans for runs, plans, delegations and tool calls, named by the GenAI conventions.
 *
 * @example
 * const team = createTeam({ name: 'release', specialists, coordinator, ...telemetry() });
 */
export function telemetry(options: TelemetryOptions = {}): Telemetry {
  const { tracer, recordContent = false } = requireShape(
    optionsSchema,
    options,
    'telemetry options',
    'invalid-options',
  );
  let runs: TracedRuns | undefined;
  /** Events from before the API had loaded. They are recorded in the same tick that sets `runs`, to keep their order. */
  let early: RunEvent[] | undefined = [];
  const ready = loadApi().then((api) => {
    runs = new TracedRuns({ api, tracer: tracer ?? api.trace.getTracer('xstate-signalbox'), recordContent });
    for (const event of early?.splice(0) ?? []) runs.record(event);
    return runs;
  });
  // A missing package is reported by the first call, where it reaches the run's outcome.
  const loaded = ready.catch(() => {
    early = undefined;
  });

  const around: Around = async (call, next) => (runs ?? (await ready)).runCall(call, next);
  around.step = (step, next) => runs?.runStep(step, next) ?? next();
  around.spend = (usage, call) => runs?.spend(usage, call);
  around.start = async (run) => (await loaded)?.start(run);
  return { around, onEvent: (event) => void (runs ? runs.record(event) : early?.push(event)) };
}
