import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { deleteRun, exportRun, readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import { brief, lazy, TICKET, teamOf } from '../teams.js';

const scope = 'acme';

/** What a fork does on every backend. `host` is as for `describeHandles`. */
export function describeForks(where: string, host) {
  async function serve() {
    const store = await host.store();
    const ran = [];
    const member = async ({ digest, inputs, path, step, spend, earlier, idempotencyKey }) => {
      ran.push({ id: path[0], earlier, idempotencyKey });
      const output = `${digest.problemStatement.split(' ').at(-1)}(${Object.values(inputs)})`;
      await step('save', () => spend({ cost: 1 }), { input: output });
      return output;
    };
    const plan = [
      brief('worker', { id: 'a', angle: 'a' }),
      brief('worker', { id: 'b', angle: 'b', inputs: ['a'] }),
      brief('other', { id: 'c', angle: 'c' }),
    ];
    const team = await host.serve(
      teamOf(
        { worker: member, other: member },
        { name: `team-${randomUUID()}`, store, digest: () => ({ delegate: plan }) },
      ),
    );
    const origin = await team.run(TICKET, { scope });
    return { team, store, origin, before: ran.splice(0), ran };
  }

  describe(`a fork ${where}`, () => {
    test('redoes an edited digest and its readers, keeps the rest, and leaves the origin as it was', async () => {
      const { team, store, origin, before, ran } = await serve();
      const recorded = await exportRun(store, origin.runId, { scope });
      const fork = await team.fork(origin.runId, {
        scope,
        digests: { a: brief('worker', { angle: 'edited' }) },
      });
      const { status, output, results, usage } = await fork.outcome();

      expect([status, output]).toEqual(['completed', { a: 'edited()', b: 'b(edited())', c: 'c()' }]);
      expect(ran.map(({ id }) => id)).toEqual(['a', 'b']);
      expect(results.map(({ reused }) => reused)).toEqual([undefined, undefined, true]);
      expect(results[2]).toMatchObject({ usage: { cost: 0 }, actions: [{ name: 'save', input: 'c()' }] });
      expect(usage.cost).toBe(2);
      expect(ran[0].earlier.map(({ input }) => input)).toEqual(['a()', 'b(a())']);
      expect(new Set([...before, ...ran].map(({ idempotencyKey }) => idempotencyKey)).size).toBe(5);

      const trace = await readTrace(store, fork.runId, { scope });
      expect(trace.forkOf).toBe(origin.runId);
      expect(trace.calls.map(({ path }) => path)).toEqual([['a'], ['b']]);
      assertInvariants(trace.events);
      expect(await exportRun(store, origin.runId, { scope })).toEqual(recorded);
    });

    test('can be forked again once its origin is deleted', async () => {
      const { team, store, origin, ran } = await serve();
      const first = await (await team.fork(origin.runId, { scope, redo: ['b'] })).outcome();
      await deleteRun(store, origin.runId, { scope });
      const second = await (await team.fork(first.runId, { scope, redo: ['b', 'c'] })).outcome();

      expect(second.output).toEqual(origin.output);
      expect(ran.map(({ id, earlier }) => `${id}:${earlier.length}`).sort()).toEqual(['b:1', 'b:2', 'c:1']);
    });

    test('is refused, with nothing stored, for a lazy digest, an unknown id or another scope', async () => {
      const { team, store, origin } = await serve();
      const refused = (options) =>
        expect(team.fork(origin.runId, { scope, runId: 'fork', ...options })).rejects;
      await refused({ digests: { b: lazy('worker') } }).toMatchObject({
        code: 'digest-refused',
        message: expect.stringContaining('digests.b'),
      });
      await refused({ redo: ['z'] }).toThrow('It has: a, b, c.');
      await refused({ scope: 'other' }).toMatchObject({ code: 'run-not-found' });
      expect(await store.journal.find({ scope, runId: 'fork' })).toBeFalsy();
    });
  });
}
