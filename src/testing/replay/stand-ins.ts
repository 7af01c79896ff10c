import type { Draft, EffectName, Effects, Verdict } from '../../machines/effects.js';
import { standingOutputs } from '../../runtime/calls/perform-effect.js';
import { recordsOf } from '../../runtime/calls/records.js';
import type { Coordinator, ExecuteArgs, Policy, Toolkit } from '../../runtime/functions.js';
import { SignalboxError } from '../../values/error.js';
import type { Playback } from './playback.js';
import { isSamePath, type RecordedJob, type RecordedRun } from './read-recorded.js';

const POLICY_EFFECTS = { digest: 'screen', escalation: 'judgeEscalation', output: 'judgeOutput' } as const;

/** Functions that answer from a recording. The nth call of a function at a path gets the nth recorded one. */
export class StandIns {
  readonly #recorded: RecordedRun;
  readonly #playback: Playback;
  /** By idempotency key, so a call that starts again after a wait gets the same job. */
  readonly #taken = new Map<string, RecordedJob | undefined>();
  readonly #paid = new Set<RecordedJob>();

  constructor(recorded: RecordedRun, playback: Playback) {
    this.#recorded = recorded;
    this.#playback = playback;
  }

  /** False for a fork that took all its plans from its origin. */
  get hasOwnPlans(): boolean {
    const { config, jobs } = this.#recorded;
    return !config.fork || jobs.some(({ name, key }) => name === 'digest' && key === '');
  }

  /** A real digest may give the work another id, and a further pass gets the last result again. */
  execute(specialists: string[]) {
    return async (args: ExecuteArgs): Promise<unknown> => {
      const own = this.#recorded.jobs.filter(
        (job) => job.name === 'execute' && isSamePath(job.specialists, specialists),
      );
      const atPath = own.filter(({ path }) => isSamePath(path, args.path));
      const job = this.#take(args.idempotencyKey, atPath.length > 0 ? atPath : own) ?? atPath.at(-1);
      for (const [key, action] of job?.actions ?? []) await recordsOf(args).addAction(key, action);
      for (const { position, signal } of job?.signals ?? []) {
        await this.#playback.waitFor(position, args.abortSignal);
        args.send(signal);
      }
      return this.#finish(job, args);
    };
  }

  /** When the run needs a pass that the recording lacks, it ends with the results that it has. */
  digest(synthesize: NonNullable<Coordinator['synthesize']>): Coordinator['digest'] {
    return async (args) => {
      const draft = await this.#play('digest', args);
      return (draft ? toReturned(draft) : { answer: await synthesize(args) }) as never;
    };
  }

  readonly verify: NonNullable<Coordinator['verify']> = async (args) =>
    (await this.#play('verify', args)) ?? { unmet: [] };

  readonly arbitrate: NonNullable<Coordinator['arbitrate']> = async (args) => {
    const { decision } = (await this.#play('arbitrate', args)) ?? {};
    return decision === undefined ? undefined : { decision };
  };

  readonly synthesize: NonNullable<Coordinator['synthesize']> = async (args) => {
    const played = await this.#play('synthesize', args);
    return played ? played.output : standingOutputs(args.results);
  };

  /** One recorded job holds the joint verdict of all policies on a whole plan. The first call in a job gives it. */
  readonly policy: Policy = async (args) => {
    const value = args.idempotencyKey.endsWith('/0.0')
      ? await this.#play(POLICY_EFFECTS[args.type], args)
      : undefined;
    if (value && 'verdict' in value) return value satisfies Verdict;
    return { verdict: value?.rejections.length ? 'deny' : 'allow', reason: value?.rejections[0]?.message };
  };

  async #play<Name extends EffectName>(
    name: Name,
    args: Toolkit,
  ): Promise<Effects[Name]['value'] | undefined> {
    const jobs = this.#recorded.jobs.filter((job) => job.name === name && isSamePath(job.path, args.path));
    const job = this.#take(`${name} ${args.idempotencyKey}`, jobs);
    return job && (this.#finish(job, args) as Promise<Effects[Name]['value']>);
  }

  #take(key: string, candidates: RecordedJob[]): RecordedJob | undefined {
    const taken = new Set(this.#taken.values());
    if (!this.#taken.has(key))
      this.#taken.set(
        key,
        candidates.find((job) => !taken.has(job)),
      );
    return this.#taken.get(key);
  }

  /** A job that had no result waits to be aborted as it was then, and fails if that does not happen. */
  async #finish(job: RecordedJob | undefined, { abortSignal, ask, spend, path }: Toolkit): Promise<unknown> {
    const end = job?.end;
    if (end) await this.#playback.waitFor(end.position, abortSignal);
    if (job && job.usage.totalTokens + job.usage.cost > 0 && !this.#paid.has(job)) spend(job.usage);
    if (job) this.#paid.add(job);
    if (end?.type === 'done') return end.value;
    // The runtime puts the name of a coordinator's function before the message again.
    if (end) throw new SignalboxError(end.error.code, end.error.message.replace(`${job.name} failed: `, ''));

    const open = this.#recorded.questions.filter((question) => isSamePath(question.path, path));
    await Promise.all(open.map(({ id, text, data, kind }) => ask(id, { text, data, kind })));
    await this.#playback.waitFor(Infinity, abortSignal);
    throw new SignalboxError('not-recorded', 'The recording has no result for this work.');
  }
}

function toReturned(draft: Draft): unknown {
  switch (draft.kind) {
    case 'plan':
      return { ...draft.plan, delegate: draft.plan.digests.map(({ digest }) => digest) };
    case 'rejected':
      return draft.plan;
    case 'answer':
      return { answer: draft.output };
    case 'cannot-proceed':
      return { cannotProceed: draft.message };
  }
}
