import type { Budget } from '../../machines/budget.js';
import type { EffectName, Effects } from '../../machines/effects.js';
import { usesStore } from '../../runtime/core/commands.js';
import type { Job } from '../../runtime/core/job.js';
import { MADE_UP } from '../script/stand-in.js';
import { echoTicket } from '../script/write-digest.js';
import { TOKEN_BUDGET } from './list-setups.js';
import {
  allFail,
  callDeadline,
  correction,
  fails,
  handsOff,
  specialistDeviations,
  summary,
} from './specialist-deviations.js';
import {
  type Deviation,
  done,
  failed,
  type Position,
  type Step,
  say,
  scripts,
  send,
  timedOut,
} from './step.js';

const drafts = (text: string, write: (position: Position) => unknown, next?: Deviation[]): Deviation => ({
  text,
  on: ['digest'],
  scripts: true,
  steps(position) {
    const returned = write(position);
    return returned !== false && [done(position.job, position.script.draft(position.job, returned))];
  },
  next,
});

const echo = ({ job, script }: Position) => {
  const [to = ''] = script.teamOf(job).specialists.keys();
  return { delegate: [echoTicket(to, (job.effect.args as Effects['digest']['args']).task.ticket)] };
};

const coordinatorDeviations: Deviation[] = [
  drafts('$ echoes the ticket and is refused', echo, [
    drafts('its next try is malformed', () => ({ delegate: 'Look into it.' }), [
      drafts('its last echoes again', echo),
    ]),
  ]),
  drafts('$ answers by itself', () => ({ answer: MADE_UP })),
  drafts('$ cannot proceed', () => ({ cannotProceed: 'A scripted obstacle.' })),
  drafts('$ asks to see the results', ({ job, script }) => ({ ...script.plan(job), next: 'digest' }), [
    allFail,
  ]),
  ...['deep', 'standard'].map((route) =>
    drafts(`$ asks for the ${route} route`, ({ job, script }) => ({ ...script.plan(job), route })),
  ),
  drafts(
    '$ makes one delegation wait on another',
    ({ job, script }) => script.plan(job).delegate.length > 1 && script.plan(job, { chained: true }),
    [handsOff, fails],
  ),
  scripts('$ denies the plan', 'screen', (job) =>
    done(job, { rejections: [{ code: 'policy', message: 'A scripted denial.' }] }),
  ),
  scripts('$ denies the output', 'judgeOutput', (job) => done(job, { verdict: 'deny' })),
  scripts('$ finds a criterion unmet', 'verify', (job) => done(job, { unmet: ['A scripted criterion.'] })),
  scripts('$ hangs on the plan', 'screen', timedOut),
  scripts('$ hangs on the output', 'judgeOutput', timedOut),
  scripts('$ times out', 'digest', timedOut),
  ...(['digest', 'verify', 'synthesize'] as const).map((name) =>
    scripts('$ throws', name, (job) => failed(job, 'coordinator-failed')),
  ),
];

const cancel = send({ type: 'run.cancel' });
const attention = (to: string) => send({ type: 'signal.attention', to, summary });
const resume = (budget?: Budget): Step => ({ type: 'resume', budget });
const ask = (job: Job) =>
  say(job, { type: 'ask', asking: { name: 'approval', kind: 'approval', text: 'May this go on?' } });
const overspend = (job: Job) =>
  say(job, {
    type: 'spend',
    usage: { inputTokens: TOKEN_BUDGET, outputTokens: 0, totalTokens: TOKEN_BUDGET, cost: 0 },
  });

/** The calls stop when they are asked to. */
export const steer = ({ running }: Position) => [
  correction,
  ...running
    .filter(({ effect }) => !usesStore(effect) && effect.name !== 'backoff')
    .map((job) => say(job, { type: 'lost' })),
];

/** The wait aborted the function, so it starts again, asks again, and finds the answer. */
const answer = (job: Job) => [
  send({ type: 'question.answer', id: 'q1', answer: true }),
  ask(job),
  say(job, { type: 'accept', name: 'approval' }),
];

/** A run waits only when nothing else can move, so the function that asks is the last one running. */
const asks = (text: string, on: EffectName, after: (job: Job) => Step[]): Deviation => ({
  text: `$ asks a person, ${text}`,
  on: [on],
  scripts: true,
  everyone: true,
  steps: ({ job, running }) =>
    running.length === 1 && [ask(job), say(job, { type: 'idle', idle: true }), ...after(job)],
});

const during = (text: string, on: EffectName[], steps: Deviation['steps']): Deviation => ({
  text,
  on,
  steps,
});
const atRoot = (text: string, on: EffectName, ...steps: Step[]) =>
  during(text, [on], ({ job }) => job.node.key === '' && steps);

const outsideDeviations: Deviation[] = [
  asks('who answers', 'execute', answer),
  asks('who answers', 'digest', answer),
  asks('who does not answer', 'execute', () => []),
  asks('and the caller cancels', 'execute', () => [cancel]),
  asks('and the caller cancels', 'digest', () => [cancel]),
  during('the caller cancels during $', ['digest', 'execute', 'synthesize', 'close'], () => [cancel]),
  during('$ spends the whole budget', ['execute'], ({ job, running }) => [
    overspend(job),
    ...running.map((one) => say(one, { type: 'lost' })),
  ]),
  during('$ spends the whole budget, and a resume raises it', ['execute'], ({ job }) => [
    overspend(job),
    resume({ totalTokens: 2 * TOKEN_BUDGET }),
  ]),
  during('the process dies during $, and the run is resumed', ['digest', 'execute'], () => [resume()]),
  atRoot('the run is resumed with no time left', 'digest', resume({ timeMs: 0 })),
  atRoot('the run is resumed with no delegations left', 'digest', resume({ delegations: 0 })),
  atRoot('the store fails during $', 'digest', { type: 'storeFails' }),
  during('the app calls for attention during $', ['digest'], ({ job, script }) => [
    attention([...script.teamOf(job).specialists.keys()][0] ?? 'coordinator'),
  ]),
  during('the app calls a deadline during $', ['execute', 'close'], () => [callDeadline]),
  atRoot(
    'a forged event claims during $ that a plan is stored',
    'digest',
    send({ type: 'store.done', value: { stored: 0 } }),
  ),
  // A forged event is no entry, so a signal follows it to make the core look at its jobs again.
  atRoot(
    'a forged event claims during $ that nothing can move',
    'digest',
    send({ type: 'run.idle', questions: [] }),
    attention('coordinator'),
  ),
  during(
    'the user steers during $',
    ['recall', 'digest', 'execute', 'synthesize', 'judgeOutput', 'close'],
    steer,
  ),
  during('the user steers twice during $, which still finishes', ['execute'], (position) => {
    const { job, script } = position;
    return [correction, correction, done(job, script.valueOf(job)), ...steer(position).slice(1)];
  }),
  asks('and the user steers', 'execute', () => [correction]),
  {
    ...during('the user steers after the work is done', ['synthesize'], steer),
    next: [drafts('$ asks for the same work again', ({ job, script }) => script.plan(job, { round: 1 }))],
  },
  atRoot("a second run takes this run's id", 'recall', { type: 'reuseId' }),
];

/** Every way in which a run may first leave the path on which all goes well. */
export const deviations: Deviation[] = [
  ...specialistDeviations,
  ...coordinatorDeviations,
  ...outsideDeviations,
];
