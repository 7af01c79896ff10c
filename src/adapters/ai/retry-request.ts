import { onAbort } from '../../runtime/on-abort.js';
import { SignalboxError } from '../../values/error.js';
import type { PricedModel } from './choose-model.js';
import { type AnyModel, nameOf, stateOf } from './model-state.js';
import { askedWaitMs, isContextOverflow, isOverload, isTransient } from './read-error.js';

const MAX_TRIES = 3;
const FIRST_BACK_OFF_MS = 2000;
/** A server that asks for a longer wait has run out of quota, which the caller should hear of at once. */
const MAX_WAIT_MS = 5 * 60_000;
const MAX_JITTER_MS = 10_000;

/** When each model last answered any caller. It is kept by name, because it only ever grants more tries. */
const answeredAt = new Map<string, number>();

/** One of a call's models, and how the call has fared with it. */
interface Candidate<Model = AnyModel> extends PricedModel<Model> {
  failures: number;
  failedAt: number;
  notBefore: number;
}

/**
 * Sends a request to the first model that is not backing off, until one answers or all have failed for good.
 * The SDK's own retries are not shared between callers, and ask again within seconds when told to wait a minute.
 */
export async function retryRequest<Value, Model extends AnyModel>(
  models: PricedModel<Model>[],
  send: (model: PricedModel<Model>) => Promise<Value>,
  signal: AbortSignal,
): Promise<Value> {
  const startedAt = Date.now();
  const candidates = new Set(
    models.map((model): Candidate<Model> => ({ ...model, failures: 0, failedAt: startedAt, notBefore: 0 })),
  );
  for (;;) {
    const candidate = await waitForFirst([...candidates], signal);
    try {
      const value = await send(candidate);
      answeredAt.set(nameOf(candidate.model), Date.now());
      return value;
    } catch (error) {
      signal.throwIfAborted();
      // These are about the request's content, so the caller must change it.
      if (error instanceof SignalboxError || isContextOverflow(error)) throw error;
      if (!backOff(candidate, error, startedAt)) candidates.delete(candidate);
      if (candidates.size === 0) throw error;
    }
  }
}

/** Sets when the model may be called again. Returns whether this call should try it again. */
function backOff(candidate: Candidate, error: unknown, startedAt: number): boolean {
  const askedMs = askedWaitMs(error);
  if (!isTransient(error) || (askedMs ?? 0) > MAX_WAIT_MS) return false;
  const now = Date.now();
  // While other callers get answers, this one is only waiting for its turn, so its tries start again.
  const othersGotThrough = (answeredAt.get(nameOf(candidate.model)) ?? 0) > candidate.failedAt;
  if (isOverload(error) && othersGotThrough && now - startedAt < MAX_WAIT_MS) candidate.failures = 0;

  candidate.notBefore = now + (askedMs ?? FIRST_BACK_OFF_MS * 2 ** candidate.failures);
  candidate.failedAt = now;
  if (isOverload(error)) {
    const state = stateOf(candidate.model);
    state.pausedUntil = Math.max(state.pausedUntil, candidate.notBefore);
  }
  return ++candidate.failures < MAX_TRIES;
}

/** Callers wake at different times and check again, so one that is refused holds back those still asleep. */
async function waitForFirst<One extends Candidate>(candidates: One[], signal: AbortSignal): Promise<One> {
  const readyAt = ({ model, notBefore }: Candidate) => Math.max(notBefore, stateOf(model).pausedUntil);
  for (;;) {
    signal.throwIfAborted();
    const now = Date.now();
    const ready = candidates.find((candidate) => readyAt(candidate) <= now);
    if (ready) return ready;
    const waitMs = Math.min(...candidates.map(readyAt)) - now;
    await sleep(waitMs + Math.random() * Math.min(waitMs / 2, MAX_JITTER_MS), signal);
  }
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    const stopListening = onAbort(signal, wake);
    function wake() {
      clearTimeout(timer);
      stopListening();
      resolve();
    }
  });
}
