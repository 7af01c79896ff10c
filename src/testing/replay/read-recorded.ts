import type { EffectName } from '../../machines/effects.js';
import { keptKey } from '../../machines/forked-round.js';
import type { Action, Question } from '../../machines/outcome.js';
import { hashInput } from '../../runtime/calls/steps.js';
import { replayWithTeam } from '../../runtime/check-team.js';
import type { CallRequest } from '../../runtime/core/commands.js';
import { Core } from '../../runtime/core/core.js';
import type { Entry, RunConfig } from '../../runtime/core/entry.js';
import type { CheckedRecording } from '../../runtime/recording.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import type { CheckedSignal } from '../../signals/signal.js';
import type { Json } from '../../values/json.js';
import { addUsage, NO_USAGE, type Usage } from '../../values/usage.js';

/** What one job of a recorded run did. A `position` is a place in the journal. */
export interface RecordedJob {
  name: EffectName;
  /** The key of its delegation or coordinator. */
  key: string;
  path: string[];
  /** The specialist of each delegation in `path`. */
  specialists: string[];
  signals: { position: number; signal: CheckedSignal }[];
  /** By the key of the step. */
  actions: Map<string, Action>;
  steps: RecordedStep[];
  usage: Usage;
  /** Absent if the job was aborted, or the run waits in it. */
  end?: Extract<Entry, { type: 'done' | 'failed' }> & { position: number };
}

/** An action that returned `value`, threw `error`, or has neither because its work was aborted. */
export interface RecordedStep {
  key: string;
  name: string;
  inputHash: string;
  value?: Json;
  error?: { message: string; [field: string]: Json };
  usage?: Usage;
}

export interface RecordedRun {
  /** With the limits and attachments that the run had at its end. */
  config: RunConfig;
  jobs: RecordedJob[];
  /** What the app did to the run. */
  commands: { position: number; entry: Extract<Entry, { type: 'steer' | 'stop' | 'signal' | 'timeUp' }> }[];
  /** What the run still waits for. */
  questions: Question[];
  answers: { question: Question; answer: Json }[];
}

export const isSamePath = (a: string[], b: string[]): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Sorts a journal by job. The jobs of a fork include those that gave its origin the reused results. */
export function readRecorded(team: TeamDefinition, recording: CheckedRecording): RecordedRun {
  const renamed = replayWithTeam(team, recording.entries);
  const { task } = renamed.core.contextAt('', [])?.assignment ?? {};
  const questions = renamed.core.status === 'waiting' ? renamed.core.questions.open() : [];
  renamed.core.root?.stop();

  const { entries } = renamed;
  const started = (entries[0] as Extract<Entry, { type: 'start' }>).config;
  const config = { ...started, task: { ...started.task, attachments: task?.attachments ?? {} } };
  const commands: RecordedRun['commands'] = [];
  for (const [position, entry] of entries.entries()) {
    if (entry.type === 'resume')
      Object.assign(config, {
        maxRoute: entry.maxRoute ?? config.maxRoute,
        budget: { ...config.budget, ...entry.budget },
      });
    if (
      entry.type === 'steer' ||
      entry.type === 'stop' ||
      entry.type === 'timeUp' ||
      (entry.type === 'signal' && entry.key === '')
    )
      commands.push({ position, entry });
  }

  const origin = recording.origin && readRecorded(team, recording.origin);
  const jobs = [...reusedJobs(config, origin?.jobs ?? []), ...readJobs(entries)];
  return {
    config,
    jobs,
    commands,
    questions,
    answers: [...readAnswers(recording), ...(origin?.answers ?? [])],
  };
}

function readJobs(entries: Entry[]): RecordedJob[] {
  const core = new Core().start();
  const jobs = new Map<string, RecordedJob>();
  const lastJobOf = new Map<string, RecordedJob>();
  for (const [position, entry] of entries.entries()) {
    const job = 'job' in entry ? jobs.get(entry.job) : 'key' in entry ? lastJobOf.get(entry.key) : undefined;
    if (job && !(entry.type === 'signal' && entry.key === '')) note(job, entry, position);
    for (const command of core.apply(entry).commands) {
      if (command.type !== 'start') continue;
      const { request } = command;
      const started: RecordedJob = jobs.get(request.job) ?? {
        ...describeJob(request),
        signals: [],
        actions: new Map(),
        steps: [],
        usage: NO_USAGE,
      };
      jobs.set(request.job, started);
      lastJobOf.set(request.key, started);
    }
  }
  core.root?.stop();
  return [...jobs.values()];
}

export function describeJob({
  effect,
  key,
  path,
  lineage,
}: CallRequest): Pick<RecordedJob, 'name' | 'key' | 'path' | 'specialists'> {
  const hasSpecialist = effect.name === 'execute' || effect.name === 'verify';
  const specialists = hasSpecialist ? [...lineage, effect.args.digest.handoff.to] : lineage;
  return { name: effect.name, key, path, specialists };
}

function note(job: RecordedJob, entry: Entry, position: number): void {
  if (entry.type === 'spend') job.usage = addUsage(job.usage, entry.usage);
  if (entry.type === 'signal') job.signals.push({ position, signal: entry.signal });
  if (entry.type === 'done' || entry.type === 'failed') job.end = { ...entry, position };
  if (entry.type === 'failed')
    for (const step of job.steps.filter(isUnfinished))
      step.error = { ...entry.error, name: 'SignalboxError' };
  if ((entry.type !== 'step' && entry.type !== 'action') || !entry.action) return;
  const { name, input, error } = entry.action;
  const { inputHash = hashInput(input), usage, thrown } = entry.details ?? {};
  job.actions.set(entry.name, entry.action);
  job.steps = job.steps.filter((step) => step.key !== entry.name || !isUnfinished(step));
  job.steps.push({
    key: entry.name,
    name,
    inputHash,
    usage,
    ...(entry.type === 'step' && { value: entry.value }),
    ...(error !== undefined && { error: { ...thrown, message: error } }),
  });
}

export const isUnfinished = ({ value, error }: RecordedStep): boolean => value === undefined && !error;

/** They come before all that the fork did, and they cost it nothing. */
function reusedJobs({ fork }: RunConfig, originJobs: RecordedJob[]): RecordedJob[] {
  const keptKeys = fork?.rounds.flatMap(({ kept }) => kept.map(({ key }) => key)) ?? [];
  return originJobs
    .map((job) => ({ ...job, key: keptKey(job.key) }))
    .filter((job) => keptKeys.some((key) => `${job.key}/`.startsWith(`${key}/`)))
    .map((job) => ({
      ...job,
      usage: NO_USAGE,
      signals: job.signals.map(({ signal }) => ({ signal, position: 0 })),
      end: job.end && { ...job.end, position: 0 },
    }));
}

function readAnswers({ events }: CheckedRecording): RecordedRun['answers'] {
  const asked = new Map<string, Question>();
  const answers: RecordedRun['answers'] = [];
  for (const event of events) {
    if (event.type === 'question.asked') asked.set(event.question.id, event.question);
    const question = event.type === 'question.answered' && asked.get(event.id);
    if (question) answers.push({ question, answer: event.answer });
  }
  return answers;
}
