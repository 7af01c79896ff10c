import { describe, expect, test } from 'vitest';
import { providers, startModel } from './servers/start-model.js';
import { soloTeam, TICKET } from './teams.js';

describe.each(providers)('through the %s provider', (provider) => {
  test.each([
    [400, "This model's maximum context length is 8192 tokens."],
    [400, 'Your input exceeds the context window of this model.'],
    [400, 'prompt is too long: 210000 tokens > 200000 maximum'],
    [400, 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'],
    [500, 'the request exceeds the available context size, try increasing it'],
    [413, 'Payload Too Large'],
  ])('HTTP %i "%s" is a context overflow, and is sent once', async (status, text) => {
    const { model, requests } = await startModel(provider, { status, text });
    const { results } = await soloTeam({ model, maxRetries: 2 }).run(TICKET);

    expect(results[0].error).toEqual({ code: 'context-overflow', message: expect.stringContaining(text) });
    expect(requests).toHaveLength(1);
  });
});
