import type { LanguageModel } from 'ai';
import * as z from 'zod/mini';
import { ROUTES, type Route } from '../../routes/route.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

/** One value for every route, or one a route. */
export type ByRoute<Value> = Value | Record<Route, Value>;

/** What a million tokens cost, in the currency of your `budget.cost`. */
export interface Price {
  input: number;
  output: number;
  /**
   * Input that the provider reads from its prompt cache.
   * @default input
   */
  cachedInput?: number;
  /**
   * Input that the provider writes to its prompt cache.
   * @default input
   */
  cacheWrite?: number;
}

/** What everything that calls a model takes. */
export interface ModelOptions {
  /** An AI SDK language model, or `{ fast, standard, deep }`. */
  model: ByRoute<LanguageModel>;
  /** Turns tokens into `usage.cost`. Default: none, and cost stays 0. */
  price?: ByRoute<Price>;
  /** Added to the system prompt of each call. */
  instructions?: string;
}

/** The same options, in which a model may be a list of fallbacks. */
export type WithFallbacks<Options extends ModelOptions> = Omit<Options, 'model' | 'price'> & {
  /**
   * An AI SDK language model, a list in which each model is the fallback of the one before, or
   * `{ fast, standard, deep }` of either.
   */
  model: ByRoute<LanguageModel | readonly LanguageModel[]>;
  /** Turns tokens into `usage.cost`. A list has one price for each model. Default: none, and cost stays 0. */
  price?: ByRoute<Price | readonly Price[]>;
};

export interface PricedModel<Model = LanguageModel> {
  model: Model;
  price: Price | undefined;
}

export interface ChosenModel {
  /** The first choice, and then its fallbacks. */
  models: PricedModel[];
  instructions: string | undefined;
}

const amount = z.number().check(z.gte(0));
const priceSchema = z.optional(
  z.strictObject({
    input: amount,
    output: amount,
    cachedInput: z.optional(amount),
    cacheWrite: z.optional(amount),
  }),
);
const sharedFields = {
  model: z.unknown(),
  price: z.optional(z.unknown()),
  instructions: z.optional(z.string()),
};

/** Checks all of a factory's options, given the fields that are its own, and gives the model for each route. */
export function chooseModels(
  options: WithFallbacks<ModelOptions>,
  factory: string,
  ownFields: z.core.$ZodShape = {},
): Record<Route, ChosenModel> {
  const schema = z.strictObject({ ...sharedFields, ...ownFields });
  requireShape(schema, options, `${factory} options`, 'invalid-options');

  const invalid = (fault: string) =>
    new SignalboxError('invalid-options', `Invalid ${factory} options: ${fault}.`);

  const choose = (route: Route): ChosenModel => {
    const field = isByRoute(options.model) ? `model.${route}` : 'model';
    const given = onRoute(options.model, route);
    const list: unknown[] = Array.isArray(given) ? given : [given];
    const prices = onRoute(options.price, route);
    if (list.length === 0) throw invalid(`${field} is an empty list`);
    if (Array.isArray(prices) && prices.length !== list.length)
      throw invalid(`price must list one price for each model, and ${field} has ${list.length}`);

    const models = list.map((model, index) => {
      const name = Array.isArray(given) ? `${field}[${index}]` : field;
      if (!isModel(model)) throw invalid(`${name} must be an AI SDK language model, such as openai('gpt-5')`);
      const price: unknown = Array.isArray(prices) ? prices[index] : prices;
      return { model, price: requireShape(priceSchema, price, `${factory} price`, 'invalid-options') };
    });
    return { models, instructions: options.instructions };
  };
  return { fast: choose('fast'), standard: choose('standard'), deep: choose('deep') };
}

function onRoute(value: unknown, route: Route): unknown {
  return isByRoute(value) ? value[route] : value;
}

function isByRoute(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && ROUTES.some((route) => route in value);
}

function isModel(value: unknown): value is LanguageModel {
  if (typeof value === 'string') return value !== '';
  return isRecord(value) && typeof (value.doGenerate ?? value.doStream) === 'function';
}
