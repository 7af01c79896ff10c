import { describe, expect, test, vi } from 'vitest';
import { specialist } from 'xstate-signalbox';
import { modelJudge } from 'xstate-signalbox/ai';
import { providers, startModel } from './servers/start-model.js';
import { TICKET, teamOf } from './teams.js';

async function judge(provider, script, task = TICKET) {
  const { model, requests } = await startModel(provider, script);
  const execute = vi.fn(() => 'None.');
  const events = [];
  const team = teamOf(
    { solo: specialist({ description: 'Reads code', execute }) },
    { policy: modelJudge({ model }) },
  );
  const outcome = await team.run(task, { onEvent: (event) => events.push(event) });
  return { outcome, requests, execute, rejections: events.flatMap((event) => event.rejections ?? []) };
}

describe.each(providers)('through the %s provider', (provider) => {
  test('a paraphrase is refused with the reason, and nothing is dispatched', async () => {
    const { outcome, execute, rejections } = await judge(provider, {
      json: { reason: 'No new facts.', verdict: 'deny' },
    });

    expect(outcome).toMatchObject({ status: 'blocked', usage: { totalTokens: 330 } });
    expect(rejections[0]).toMatchObject({
      code: 'policy',
      message: expect.stringContaining('No new facts.'),
    });
    expect(execute).not.toHaveBeenCalled();
  });

  test('a digest that adds thought passes, and the output costs no call', async () => {
    const { outcome, requests } = await judge(provider, [
      { json: { reason: 'Names the column.', verdict: 'allow' } },
    ]);

    expect(outcome.status).toBe('completed');
    expect(requests).toHaveLength(1);
    expect(requests[0].prompt).toContain(`\n${TICKET}\n</data>`);
  });

  test('the judge is shown each correction, quoted, with the ticket', async () => {
    const corrections = ['Leave the index alone', 'Only the newest migration'];
    const { requests } = await judge(provider, [{ json: { verdict: 'allow' } }], {
      ticket: TICKET,
      corrections,
    });

    for (const text of [TICKET, ...corrections]) expect(requests[0].prompt).toContain(`\n${text}\n</data>`);
  });

  test('a judge that gives no verdict denies', async () => {
    const { outcome, execute } = await judge(provider, 'Looks fine to me!');

    expect(outcome.status).toBe('blocked');
    expect(execute).not.toHaveBeenCalled();
  });
});
