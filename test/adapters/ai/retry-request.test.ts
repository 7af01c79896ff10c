import { APICallError } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { BrokenReply } from '../../../src/adapters/ai/read-error.js';
import { retryRequest } from '../../../src/adapters/ai/retry-request.js';

const limited = (fields) =>
  new APICallError({ message: 'Slow down.', url: '', requestBodyValues: {}, statusCode: 429, ...fields });
const withHeaders = (responseHeaders) => ({ responseHeaders });
const { signal } = new AbortController();
const newModels = () => [{ model: new MockLanguageModelV3({ modelId: crypto.randomUUID() }) }];

beforeEach(() => vi.useFakeTimers({ now: Date.parse('2025-03-01T12:00:00Z') }));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test.each([
  [{}, 2000],
  [withHeaders({ 'retry-after': 'soon' }), 2000],
  [withHeaders({ 'retry-after': '60' }), 60_000],
  [withHeaders({ 'retry-after': 'Sat, 01 Mar 2025 12:02:00 GMT' }), 120_000],
  [withHeaders({ 'retry-after': '1', 'retry-after-ms': '250' }), 250],
  [{ cause: withHeaders({ 'retry-after': '7' }) }, 7000],
  [{ responseBody: '{"error":{"details":[{"retryDelay": "9s"}]}}' }, 9000],
  [{ responseBody: '{"retry_after":1.5}' }, 1500],
  [{ message: 'Rate limit reached. Please try again in 1m30.5s. Visit the console.' }, 90_500],
  [{ message: 'Please try again in 120ms.' }, 120],
  [{ message: 'Please retry after 26 seconds.' }, 26_000],
])('after an error with %j it waits %i ms', async (fields, waitMs) => {
  vi.spyOn(Math, 'random').mockReturnValue(0);
  const send = vi.fn().mockRejectedValueOnce(limited(fields)).mockResolvedValue('Done.');
  const reply = retryRequest(newModels(), send, signal);

  await vi.advanceTimersByTimeAsync(waitMs - 1);
  expect(send).toHaveBeenCalledOnce();
  await vi.advanceTimersByTimeAsync(1);
  expect(await reply).toBe('Done.');
});

test('a wait of an hour fails at once', async () => {
  const send = vi.fn().mockRejectedValue(limited(withHeaders({ 'retry-after': '3600' })));

  await expect(retryRequest(newModels(), send, signal)).rejects.toThrow('Slow down.');
  expect(send).toHaveBeenCalledOnce();
});

test('a reply that always breaks is asked for three times', async () => {
  const send = vi.fn().mockRejectedValue(new BrokenReply('Overloaded'));
  const reply = retryRequest(newModels(), send, signal).catch((error) => error.message);
  await vi.runAllTimersAsync();

  expect(await reply).toBe('Overloaded');
  expect(send).toHaveBeenCalledTimes(3);
});

test("one caller's rate limit holds back the others of that model only, and they return at different times", async () => {
  const models = newModels();
  const start = Date.now();
  const elapsed = async () => Date.now() - start;
  const refusedOnce = vi.fn(elapsed).mockRejectedValueOnce(limited(withHeaders({ 'retry-after': '60' })));
  const first = retryRequest(models, refusedOnce, signal);
  await vi.advanceTimersByTimeAsync(0);
  const later = Array.from({ length: 8 }, () => retryRequest(models, elapsed, signal));
  expect(await retryRequest(newModels(), elapsed, signal)).toBe(0);
  await vi.runAllTimersAsync();

  const times = await Promise.all([first, ...later]);
  expect(Math.min(...times)).toBeGreaterThanOrEqual(60_000);
  expect(Math.max(...times)).toBeLessThanOrEqual(70_000);
  expect(new Set(times).size).toBeGreaterThan(4);
});

test('64 callers all get through a limit of two requests a second', async () => {
  const models = newModels();
  let taken = [];
  const send = async () => {
    taken = taken.filter((at) => Date.now() - at < 1000);
    if (taken.length >= 2) throw limited(withHeaders({ 'retry-after': '1' }));
    taken.push(Date.now());
    await new Promise((resolve) => setTimeout(resolve, 100));
    return 'Done.';
  };
  const replies = Promise.all(Array.from({ length: 64 }, () => retryRequest(models, send, signal)));
  await vi.runAllTimersAsync();

  expect(await replies).toEqual(Array(64).fill('Done.'));
});
