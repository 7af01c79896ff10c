import type { Digest } from '../../digest/digest.js';
import type { Plan } from '../../runtime/functions.js';
import type { Signal } from '../../signals/signal.js';
import type { TeamFunction } from '../script/replace-functions.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { echoTicket, writeDigest } from '../script/write-digest.js';
import type { FakeCall } from './fake-call.js';

/** What a move may use. `detail` is a random number from which it takes its smaller choices. */
export interface MoveArgs {
  call: FakeCall;
  scripted: ScriptedTeam;
  detail: number;
  /** Sends a signal with a summary of its own, and notes that it must not be lost. */
  send(signal: Signal): void;
}

/** Does something, and says what. */
export type Move = (args: MoveArgs) => string;

export const pick = <Item>(items: readonly Item[], number: number): Item =>
  items[number % items.length] as Item;

const returns =
  (text: string, value: unknown): Move =>
  ({ call }) => {
    call.end(value);
    return text;
  };

const throws: Move = ({ call }) => {
  call.end(Promise.reject(new Error('A scripted failure.')));
  return 'throws';
};

const asks: Move = ({ call }) => {
  call.ask();
  return 'asks a person';
};

const spends: Move = ({ call }) => {
  call.args.spend({ inputTokens: 400 });
  return 'spends 400 tokens';
};

/** The bits of `detail` choose who is briefed, who waits on whom, and what the plan asks for. */
const plans: Move = ({ call, detail }) => {
  const { roster = [], round = 1, envelope, results = [] } = call.args;
  if (roster.length === 0) return returns('answers', { answer: null })({ call } as MoveArgs);
  const first = (detail >> 6) % roster.length;
  const names = [...roster.slice(first), ...roster.slice(0, first)]
    .map(({ name }) => name)
    .slice(0, Math.min(envelope?.maxDelegations ?? 1, 4 - (detail & 3)));
  const earlier = results.find(
    ({ id, status, superseded }) => status === 'done' && !superseded && !names.includes(id),
  );
  const delegate = names.map((to, index): Digest => {
    const source = detail & 4 ? (names[index - 1] ?? earlier?.id) : undefined;
    return writeDigest(
      { to, inputs: source ? [source] : [] },
      { depth: call.replaced.lineage.length, round },
    );
  });
  const plan: Plan = { delegate };
  if ((detail & 24) === 24) plan.next = 'digest';
  if ((detail & 33) === 33) plan.route = pick(['deep', 'standard', 'fast'], detail >> 7);
  call.end(plan);
  const briefs = delegate.map(({ handoff: { to, inputs } }) =>
    inputs?.length ? `${to} (after ${inputs})` : to,
  );
  return `briefs ${briefs.join(', ')}${plan.next ? ', to digest again' : ''}${plan.route ? `, on ${plan.route}` : ''}`;
};

const echoes: Move = ({ call }) => {
  call.end({ delegate: [echoTicket(call.args.roster?.[0]?.name ?? '', call.args.task?.ticket ?? '')] });
  return 'echoes the ticket';
};

const finishes: Move = ({ call, scripted }) => {
  const name = call.args.digest?.handoff.to ?? '';
  call.end(scripted.outputOf([...call.replaced.lineage, name], call.args.path));
  return 'finishes';
};

const sends =
  (write: (detail: number) => Partial<Signal>): Move =>
  ({ call, detail, send }) => {
    const peers = [...call.replaced.team.specialists.keys()];
    const peer = pick(peers, detail >> 4);
    const to = pick([peer, peer, 'coordinator', peers.slice(0, 3), 'all', 'nobody'], detail >> 2);
    const signal = { to, ...write(detail) };
    send(signal as Signal);
    return `sends ${JSON.stringify(signal)}`;
  };

const attention = sends((detail) => ({ type: 'signal.attention', ...(detail & 1 && { topic: 'schema' }) }));

export const REASONS = ['assumption', 'deadline', 'unsafe', 'policy'] as const;

/** What each function may do. The first ends it well, and is what a failure shrinks toward. */
export const callMoves: Record<TeamFunction['name'], Move[]> = {
  digest: [
    ...Array.from({ length: 14 }, () => plans),
    echoes,
    echoes,
    asks,
    spends,
    (args) =>
      pick(
        [
          throws,
          returns('answers', { answer: 'An answer.' }),
          returns('cannot proceed', { cannotProceed: 'No access.' }),
        ],
        args.detail,
      )(args),
  ],
  execute: [
    finishes,
    finishes,
    attention,
    attention,
    attention,
    sends((detail) => ({
      type: 'signal.confidence',
      level: pick(['high', 'low', 'blocker', 'medium'], detail),
    })),
    sends((detail) => ({ type: 'signal.conflict', evidence: ['A log line.'], blocking: detail % 2 === 0 })),
    sends((detail) => ({ type: 'signal.handoff', ...(detail & 1 && { confidence: 'low' }) })),
    sends((detail) => ({
      type: 'signal.consensus',
      topic: 'cause',
      position: pick(['disk', 'network'], detail),
    })),
    sends((detail) => ({ type: 'signal.escalation', reason: pick(REASONS, detail) })),
    throws,
    asks,
    spends,
  ],
  verify: [
    ...Array.from({ length: 4 }, () => returns('passes it', { unmet: [] })),
    returns('finds a criterion unmet', { unmet: ['A criterion.'] }),
    asks,
    throws,
  ],
  arbitrate: [
    returns('decides', { decision: 'The log is right.' }),
    returns('cannot decide', null),
    asks,
    throws,
  ],
  synthesize: [
    (args) =>
      returns('returns', args.scripted.outputOf(args.call.replaced.lineage, args.call.args.path))(args),
    spends,
    asks,
    throws,
  ],
  policy: [
    ...Array.from({ length: 6 }, () => returns('allows', { verdict: 'allow' })),
    ...['override', 'override', 'deny', 'ask'].map((verdict) => returns(`says ${verdict}`, { verdict })),
    throws,
  ],
};
