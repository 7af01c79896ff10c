import { afterEach, expect, test, vi } from 'vitest';
import { providers, startModel } from './servers/start-model.js';
import { soloTeam, TICKET } from './teams.js';

const MILLION = 1e6;
const price = { input: 10 * MILLION, output: 50 * MILLION };
const costOf = async (options) => (await soloTeam(options).run(TICKET)).usage.cost;

afterEach(() => vi.restoreAllMocks());

test.each(providers)('cached input has its own price through the %s provider', async (provider) => {
  const { model } = await startModel(provider, { text: 'None.', cached: 80 });

  expect(await costOf({ model, price: { ...price, cachedInput: MILLION } })).toBe(20 * 10 + 80 + 10 * 50);
  expect(await costOf({ model, price })).toBe(100 * 10 + 10 * 50);
});

test('a write to the cache has its own price', async () => {
  const { model } = await startModel('anthropic', { text: 'None.', cached: 50, cacheWritten: 40 });
  const cost = await costOf({ model, price: { ...price, cachedInput: MILLION, cacheWrite: 12 * MILLION } });

  expect(cost).toBe(10 * 10 + 50 + 40 * 12 + 10 * 50);
});

test('a cost budget with a model that has no price warns once', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const { model } = await startModel('openai', 'None.');
  await soloTeam({ model }).run(TICKET, { budget: { totalTokens: 1000 } });
  await soloTeam({ model, price: { input: 0, output: 0 } }).run(TICKET, { budget: { cost: 1 } });
  expect(warn).not.toHaveBeenCalled();

  await soloTeam({ model }).run(TICKET, { budget: { cost: 1 } });
  await soloTeam({ model }).run(TICKET, { budget: { cost: 1 } });
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/gpt-4\.1 has no price/), 'SignalboxWarning']]);
});
