import type { EmbeddingModel, LanguageModel } from 'ai';
import { warn } from './warn.js';

export type AnyModel = LanguageModel | EmbeddingModel;

/** A part of a request that some servers refuse, and that a call can do without. */
export type Feature = 'streaming' | 'caching';

/** What the callers of one model have learned about it in this process. */
export interface ModelState {
  /** The provider has asked for no requests before this time. */
  pausedUntil: number;
  refusedAt: Map<Feature, number>;
  warnings: Set<string>;
}

// Two objects with the same model id may have different API keys or servers, so each has its own state.
const byObject = new WeakMap<object, ModelState>();
const byId = new Map<string, ModelState>();

/** A refused feature is soon tried again, because one refusal may be a passing fault. */
const REFUSAL_MS = 10 * 60_000;

export function stateOf(model: AnyModel): ModelState {
  const known = typeof model === 'string' ? byId.get(model) : byObject.get(model);
  if (known) return known;
  const state: ModelState = { pausedUntil: 0, refusedAt: new Map(), warnings: new Set() };
  if (typeof model === 'string') byId.set(model, state);
  else byObject.set(model, state);
  return state;
}

export function accepts(model: AnyModel, feature: Feature): boolean {
  return Date.now() - (stateOf(model).refusedAt.get(feature) ?? Number.NEGATIVE_INFINITY) > REFUSAL_MS;
}

export function noteRefusal(model: AnyModel, feature: Feature): void {
  stateOf(model).refusedAt.set(feature, Date.now());
}

export function nameOf(model: AnyModel): string {
  return typeof model === 'string' ? model : `${model.provider}/${model.modelId}`;
}

/** Prints a warning about a model the first time that it applies. */
export function warnOnce(model: AnyModel, message: string): void {
  const { warnings } = stateOf(model);
  if (warnings.has(message)) return;
  warnings.add(message);
  warn(message);
}
