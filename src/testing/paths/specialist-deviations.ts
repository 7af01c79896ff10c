import { type CheckedSignal, type Confidence, signalLimits } from '../../signals/signal.js';
import { type Deviation, done, failed, type Position, say, scripts, send, timedOut } from './step.js';

const on: Deviation['on'] = ['execute'];
export const summary = 'A scripted signal.';
export const correction = send({ type: 'run.steer', text: 'A scripted correction.' });
export const callDeadline = send({ type: 'signal.escalation', reason: 'deadline', summary });
const evidence = ['A line of a log.'];

const sends = (
  text: string,
  write: (position: Position) => CheckedSignal[],
  next?: Deviation[],
): Deviation => ({
  text: `$ ${text}`,
  on,
  steps: (position) => write(position).map((signal) => say(position.job, { type: 'signal', signal })),
  next,
});

const attention = ({ peers }: Position, text = summary): CheckedSignal => ({
  type: 'signal.attention',
  to: peers[1]?.node.path.at(-1) ?? 'coordinator',
  topic: 'schema',
  summary: text,
});

const votes = (text: string, least: number, vote: (index: number) => string): Deviation => ({
  text,
  on,
  steps: ({ peers }) =>
    peers.length >= least &&
    peers.map((job, index) =>
      say(job, {
        type: 'signal',
        signal: { type: 'signal.consensus', topic: 'cause', position: vote(index), summary },
      }),
    ),
});

const hasRetry = ({ job, script }: Position) =>
  job.effect.name === 'execute' &&
  !!script.teamOf(job).specialists.get(job.effect.args.digest.handoff.to)?.maxRetries;

export const fails: Deviation = {
  text: '$ fails',
  on,
  everyone: true,
  steps: ({ job }) => [failed(job, 'specialist-failed')],
};

export const allFail: Deviation = {
  text: '$ and all its peers fail',
  on,
  steps: ({ peers }) => peers.map((job) => failed(job, 'specialist-failed')),
};

export const handsOff = sends('hands off early', () => [{ type: 'signal.handoff', summary }]);

export const signalsConfidence = (level: Confidence) =>
  sends(`signals the confidence "${level}"`, () => [{ type: 'signal.confidence', level, summary }]);

const failsWithRetry = (text: string, next?: Deviation[]): Deviation => ({
  text,
  on,
  steps: (position) => hasRetry(position) && [failed(position.job, 'specialist-failed', true)],
  next,
});

const arbitration: Deviation[] = [
  { ...fails, text: 'it fails before that is settled' },
  scripts('$ cannot decide', 'arbitrate', (job) => done(job, {})),
  scripts('$ throws', 'arbitrate', (job) => failed(job, 'coordinator-failed')),
];

const judgements: Deviation[] = [
  { text: 'the user steers before that is judged', on: ['judgeEscalation'], steps: () => [correction] },
  ...['deny', 'override'].map((verdict) =>
    scripts(`$ says ${verdict}`, 'judgeEscalation', (job) => done(job, { verdict })),
  ),
  scripts('$ hangs', 'judgeEscalation', timedOut),
  {
    text: 'the app calls a deadline before that is judged',
    on: ['judgeEscalation'],
    steps: () => [callDeadline],
  },
];

/** What can happen while a specialist works. */
export const specialistDeviations: Deviation[] = [
  fails,
  allFail,
  failsWithRetry('$ fails and is retried', [failsWithRetry('it fails again')]),
  { text: '$ times out', on, steps: ({ job }) => [timedOut(job)] },
  handsOff,
  sends('calls for attention', (position) => [attention(position)]),
  sends('repeats a signal, then updates it', (position) => [
    attention(position),
    attention(position),
    attention(position, 'An update.'),
  ]),
  sends('signals to all', () => [{ type: 'signal.attention', to: 'all', summary }]),
  ...(['high', 'low', 'blocker'] as const).map(signalsConfidence),
  sends('raises a blocking conflict', () => [{ type: 'signal.conflict', evidence, summary }], arbitration),
  sends('raises a conflict that blocks nothing', () => [
    { type: 'signal.conflict', blocking: false, evidence, summary },
  ]),
  sends('floods the coordinator with conflicts', () =>
    Array.from({ length: signalLimits.urgent + 1 }, (_, index) => ({
      type: 'signal.conflict',
      evidence,
      summary: `Conflict ${index}.`,
    })),
  ),
  votes('$ and its peers agree on a position', 1, () => 'disk'),
  votes('$ and its peers hold different positions', 2, (index) => `cause ${index}`),
  ...(['unsafe', 'policy', 'deadline', 'assumption'] as const).map((reason) =>
    sends(
      `escalates (${reason})`,
      () => [{ type: 'signal.escalation', reason, summary }],
      reason === 'unsafe' || reason === 'assumption' ? judgements : [],
    ),
  ),
];
