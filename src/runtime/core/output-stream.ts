import type { EventBody } from '../../machines/run-event.js';
import type { Job } from './job.js';

/** The run's answer as readers have it so far. At the end, the deltas since the last reset add up to a text output. */
export class OutputStream {
  readonly #report: (event: EventBody) => void;
  #text = '';
  /** The job that is writing. Absent once it has returned the run's output. */
  #writer: Job | undefined;

  constructor(report: (event: EventBody) => void) {
    this.#report = report;
  }

  write(text: string, writer?: Job): void {
    this.#text += text;
    this.#writer = writer;
    if (text) this.#report({ type: 'output.delta', text });
  }

  /** The job has returned the output, so what it wrote stands. */
  keep(): void {
    this.#writer = undefined;
  }

  /** The job's call is gone without an output. */
  dropFrom(job: Job): void {
    if (job === this.#writer) this.reset();
  }

  reset(): void {
    if (this.#text) this.#report({ type: 'output.reset' });
    this.#text = '';
    this.#writer = undefined;
  }

  /** Text that was written beside an output of another type stays as it is. */
  finish(output: unknown): void {
    if (output === undefined || (typeof output === 'string' && !output.startsWith(this.#text))) this.reset();
    if (typeof output === 'string') this.write(output.slice(this.#text.length));
  }
}
