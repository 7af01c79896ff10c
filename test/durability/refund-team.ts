import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { brief, teamOf, untilAborted } from '../teams.js';

/**
 * A run's `context` is `{ log }`, which hears `work NAME` when a step begins and `stored NAME` when it is stored.
 * The constraint `ask` makes the run ask a question, and `hold` keeps it running until a correction or a cancel.
 */
export function refundTeam(store, context) {
  async function work({ step, runId, digest, context }, key: string) {
    const name = `${runId}/${digest.handoff.id}/${key}`;
    await step(key, () => {
      context.log(`work ${name}`);
      return sleep(300, true);
    });
    context.log(`stored ${name}`);
  }

  async function check(args) {
    for (const key of ['order', 'card', 'history', 'fraud']) await work(args, key);
    return 'checked';
  }

  async function refund(args) {
    await work(args, 'quote');
    const question = { text: 'How many cents?', schema: z.number() };
    const cents = args.constraints.includes('ask') ? await args.ask('cents', question) : 100;
    await work(args, 'pay');
    return cents;
  }

  function digest({ task: { constraints, corrections } }) {
    const holds = constraints.includes('hold') && corrections.length === 0;
    const names = ['check', 'refund', ...(holds ? ['hold'] : [])];
    // Work after a correction is new work, so it gets new ids.
    const angle = corrections.join(' ');
    return { delegate: names.map((name) => brief(name, { id: `${name}-${corrections.length}`, angle })) };
  }

  return teamOf({ check, refund, hold: untilAborted }, { name: 'refunds', digest, store, context });
}
