import type { VerifyArgs } from 'xstate-signalbox';
import type { Account } from './shop.js';

/** Checks the criteria that the shop's own records can settle. `signalbox replay` uses it to catch a regression. */
export function verify({ digest, output, context }: VerifyArgs<Account, string>): { unmet: string[] } {
  const order = context.orders().find(({ id }) => id === Number(digest.problemStatement.match(/\d+/)));
  const topic = digest.handoff.id?.split('-')[0];
  const fact = topic === 'delivery' ? order?.status : topic === 'charges' && order?.charges === 2 && 'twice';
  return { unmet: !fact || output.includes(fact) ? [] : digest.acceptanceCriteria };
}
