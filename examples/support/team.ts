import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { createTeam, type DigestArgs, type Store, type SynthesizeArgs } from 'xstate-signalbox';
import { type Account, openShop } from './shop.js';
import { billing, orders, policy } from './specialists.js';
import { verify } from './verify.js';
import { plan } from './write-digests.js';

type Turn = DigestArgs<Account> | SynthesizeArgs<Account>;

interface Options {
  store?: Store;
  context?: Account;
  /** Slows the answer to the pace of a model, so that there is time to watch it and to correct it. */
  wordDelayMs?: number;
}

export function createSupportTeam({ wordDelayMs = 0, ...options }: Options) {
  async function reply(turn: Turn) {
    const text = composeReply(turn);
    for (const word of text.split(/(?<= )/)) {
      turn.write(word);
      if (wordDelayMs > 0) await sleep(wordDelayMs, undefined, { signal: turn.abortSignal });
    }
    return text;
  }

  async function digest(turn: Turn) {
    const planned = plan(turn.task, turn.context);
    if (typeof planned === 'string') return { answer: await reply(turn) };
    // Work that was finished before a correction stands, and the gate refuses a plan that only repeats it.
    const done = turn.results.filter(({ status, superseded }) => status === 'done' && !superseded);
    const delegate = planned.filter((brief) => !done.some((work) => isDeepStrictEqual(work.digest, brief)));
    return delegate.length > 0 ? { delegate } : { answer: await reply(turn) };
  }

  const coordinator = { digest, verify, synthesize: reply };
  return createTeam({ name: 'support', coordinator, specialists: { orders, billing, policy }, ...options });
}

function composeReply({ task, context, results }: Turn): string {
  const planned = plan(task, context);
  const ids = typeof planned === 'string' ? [] : planned.map(({ handoff }) => handoff.id ?? handoff.to);
  // After a correction some results are no longer wanted, but the customer must always hear of a refund.
  const wanted = results.filter(
    ({ id, superseded, actions }) =>
      (ids.includes(id) && !superseded) || actions.some(({ name }) => name === 'refund'),
  );
  const lines = wanted.map(({ output }) => output ?? 'One of my steps did not finish. Please ask again.');
  if (typeof planned === 'string') lines.push(planned);
  if (Object.keys(task.attachments).length > 0)
    lines.push('I cannot read pictures, but a manager sees yours with a refund request.');
  const isPending = task.history.some(({ status }) => status === 'waiting');
  if (isPending && /refund/i.test(task.ticket) && !ids.some((id) => id.startsWith('refund')))
    lines.push('Your refund request still waits for a manager. You can withdraw it above.');
  return lines.join('\n\n');
}

/** For `signalbox run` and `signalbox serve`: the sample customer, in a shop that lives in memory. */
export default createSupportTeam({ context: openShop(':memory:').accountOf('ada') });
