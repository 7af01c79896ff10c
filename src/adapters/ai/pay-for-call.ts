import type { LanguageModelUsage } from 'ai';
import type { Toolkit } from '../../runtime/functions.js';
import { abbreviateFile } from '../../values/file.js';
import type { Price, PricedModel } from './choose-model.js';
import { type AnyModel, nameOf, warnOnce } from './model-state.js';

const CHARS_PER_TOKEN = 4;
const FREE: Price = { input: 0, output: 0 };

/** One request and its reply. `prompt` and `writtenChars` are used only when the server reports no usage. */
interface Exchange {
  usage: Partial<LanguageModelUsage> | undefined;
  prompt: unknown;
  writtenChars: number;
}

/** A server that reports no usage would switch budgets off, so its usage is estimated. */
export function payForCall(toolkit: Toolkit, price: Price = FREE, exchange: Exchange): void {
  const { usage, prompt, writtenChars } = exchange;
  const estimate = (chars: number) => Math.ceil(chars / CHARS_PER_TOKEN);
  const inputTokens = usage?.inputTokens ?? estimate(JSON.stringify(prompt, abbreviateFile).length);
  const outputTokens = usage?.outputTokens ?? estimate(writtenChars);
  const read = usage?.inputTokenDetails?.cacheReadTokens ?? 0;
  const written = usage?.inputTokenDetails?.cacheWriteTokens ?? 0;
  const { input, output, cachedInput = input, cacheWrite = input } = price;
  const uncached = Math.max(inputTokens - read - written, 0);
  const cost = (uncached * input + read * cachedInput + written * cacheWrite + outputTokens * output) / 1e6;
  toolkit.spend({ inputTokens, outputTokens, cost });
}

export function warnIfUnpriced({ budget }: Toolkit, { model, price }: PricedModel<AnyModel>): void {
  if (price || budget?.cost === undefined) return;
  warnOnce(
    model,
    `The run has a cost budget, but the model ${nameOf(model)} has no price, so its calls do not count toward that budget. Set the "price" option.`,
  );
}
