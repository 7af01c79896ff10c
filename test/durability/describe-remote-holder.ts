import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import { openStore } from './open-store.js';
import { bundleRefundServer } from './refund-server.js';
import { refundTeam } from './refund-team.js';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

/** What a handle does to a run that another process holds, on any store that processes share. */
export function describeRemoteHolder(where: string, newLocation: () => string | Promise<string>) {
  const startServer = bundleRefundServer();

  async function startElsewhere(...constraints: string[]) {
    const location = await newLocation();
    const holder = await startServer(location);
    expect(await holder.request('start', 'r', ...constraints)).toBe('ok');
    const store = await openStore(location);
    onTestFinished(() => store.close());
    const logHere = vi.fn();
    const steps = (verb = 'work') => holder.printed(verb).map(([name]) => name);
    return { holder, store, steps, logHere, run: refundTeam(store, { log: logHere }).attach('r') };
  }

  describe(`a run that another process holds ${where}`, () => {
    test('is followed to its end, with each event once and in order', async () => {
      const { run, store, logHere } = await startElsewhere('hold');
      const events = [];
      for await (const event of run.events()) {
        events.push(event);
        if (event.type === 'delegation.finished' && event.result.id === 'check-0') await run.cancel();
      }
      expect(events).toEqual((await readTrace(store, 'r')).events);
      expect(events.at(-1).outcome).toEqual(await run.outcome());
      expect(logHere).not.toHaveBeenCalled();
    });

    test('takes a valid answer while other specialists work, and stays in that process', async () => {
      const { run, steps, logHere } = await startElsewhere('ask', 'hold');
      await eventually(async () => expect((await run.describe()).questions).toHaveLength(1));
      const [{ id }] = (await run.describe()).questions;
      await expect(run.answer(id, 'many')).rejects.toMatchObject({ code: 'invalid-answer' });
      await run.answer(id, 250);
      await expect(run.answer(id, 1)).rejects.toMatchObject({ code: 'already-answered' });

      await eventually(() => expect(steps('stored')).toContain('r/refund-0/pay'));
      expect(await run.describe()).toMatchObject({ status: 'running', stalled: false, questions: [] });
      expect(logHere).not.toHaveBeenCalled();
    });

    test('takes a correction, and digests again in that process', async () => {
      const { run, store, steps, logHere } = await startElsewhere('hold');
      await run.steer('Refund the shipping too.');
      expect(await run.outcome()).toMatchObject({ status: 'completed', output: { 'refund-1': 100 } });
      await eventually(() => expect(steps()).toContain('r/refund-1/pay'));
      expect(logHere).not.toHaveBeenCalled();
      assertInvariants((await readTrace(store, 'r')).events);
    });

    test('is cancelled for good, and leaves no command behind', async () => {
      const { run, store, holder } = await startElsewhere('hold');
      await run.cancel();
      expect((await run.outcome()).status).toBe('cancelled');
      expect(await holder.request('steer', 'r', 'Too late.')).toBe('run-ended');
      expect(await store.commands.list({ teams: ['refunds'] })).toEqual([]);
    });

    test('is stalled once that process is killed, and then a command takes it and reading does not', async () => {
      const { run, holder, logHere } = await startElsewhere('hold');
      await holder.kill();
      for await (const _event of run.events()) break;
      expect(await run.describe()).toMatchObject({ status: 'running', stalled: true });
      await run.steer('Refund the shipping too.');
      expect((await run.outcome()).status).toBe('completed');
      expect(logHere).toHaveBeenCalledWith('work r/refund-1/pay');
    });
  });
}
