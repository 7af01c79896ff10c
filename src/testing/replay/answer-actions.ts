import type { Action } from '../../machines/outcome.js';
import { hashInput } from '../../runtime/calls/steps.js';
import { cutValue } from '../../runtime/core/cut-value.js';
import type { StepInfo } from '../../runtime/functions.js';
import { SignalboxError } from '../../values/error.js';
import { isSamePath, type RecordedJob, type RecordedStep } from './read-recorded.js';
import { functionOf } from './replay-team.js';

/** Finds the recorded action for each step of a real function. Matches are used in order, and the last again. */
export class RecordedActions {
  readonly #jobs: RecordedJob[];
  readonly #used = new Set<RecordedStep>();

  constructor(jobs: RecordedJob[]) {
    this.#jobs = jobs;
  }

  find({ name, input, call }: StepInfo): RecordedStep | undefined {
    const inputHash = hashInput(input);
    const matchesIn = (jobs: RecordedJob[]) =>
      jobs.flatMap(({ steps }) => steps).filter((step) => step.name === name && step.inputHash === inputHash);
    const jobs = this.#jobs.filter(
      (job) => functionOf(job.name) === call.name && isSamePath(job.specialists, call.specialists),
    );
    const own = matchesIn(jobs.filter(({ path }) => isSamePath(path, call.path)));
    // A name alone does not show that another delegation did the same thing.
    const matches = own.length > 0 || input === undefined ? own : matchesIn(jobs);
    const step = matches.find((one) => !this.#used.has(one)) ?? matches.at(-1);
    if (step) this.#used.add(step);
    return step;
  }
}

export function toError({ message, ...fields }: NonNullable<RecordedStep['error']>): Error {
  if (fields.name !== 'SignalboxError') return Object.assign(new Error(message), fields);
  return new SignalboxError(String(fields.code), message, { retryable: fields.retryable !== false });
}

/** `why` completes the sentence. */
export function refuseAction({ name, input }: Action, path: string[], why: string): SignalboxError {
  const who = path.length > 0 ? `"${path.join(' > ')}"` : 'The coordinator';
  const what = input === undefined ? name : `${name} with ${JSON.stringify(cutValue(input, 300))}`;
  const message = `${who} tried the action ${what}, ${why}. It did not run. A live replay runs it.`;
  return new SignalboxError('unrecorded-action', message, { retryable: false });
}
