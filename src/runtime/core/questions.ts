import type { Question } from '../../machines/outcome.js';
import type { EventBody } from '../../machines/run-event.js';
import { SignalboxError } from '../../values/error.js';
import { fingerprint, type Json } from '../../values/json.js';
import type { Asking } from './entry.js';
import type { Job } from './job.js';

/**
 * An answer is first `offered`. Only the function that asked has the schema, so the answer is final once that
 * function has `accepted` it. A question is `unasked` while its restarted function has not asked it again.
 */
export interface Asked {
  question: Question;
  job: string;
  name: string;
  /** What an answer is bound to, besides the job and the name. */
  content: string;
  answer: Json | undefined;
  /** The command that brought the answer, if one did. */
  commandId?: string;
  accepted: boolean;
  state: 'unasked' | 'awaited' | 'offered';
}

/** The questions of a run tree, as its journal tells them. */
export class Questions {
  #all: Asked[] = [];
  #count = 0;
  readonly #report: (path: string[], event: EventBody) => void;

  constructor(report: (path: string[], event: EventBody) => void) {
    this.#report = report;
  }

  ask(job: Job, { name, problem, kind, text, data, schema }: Asking): Asked {
    const content = fingerprint([text, data]);
    this.#withdraw((old) => old.job === job.key && old.name === name && old.content !== content);
    let asked = this.#find(job.key, name);
    if (!asked) {
      const question = {
        id: `q${++this.#count}`,
        kind,
        text,
        ...(data !== undefined && { data }),
        ...(schema !== undefined && { schema }),
        path: job.node.path,
      };
      asked = { question, job: job.key, name, content, answer: undefined, accepted: false, state: 'unasked' };
      this.#all.push(asked);
      this.#report(question.path, { type: 'question.asked', question });
    } else if (problem !== undefined) {
      const { id, path } = asked.question;
      Object.assign(asked, { answer: undefined, accepted: false });
      const error = { code: 'invalid-answer', message: `The answer to ${id} was refused: ${problem}` };
      const { commandId } = asked;
      this.#report(path, { type: 'input.refused', error, questionId: id, ...(commandId && { commandId }) });
    }
    asked.state = asked.answer === undefined ? 'awaited' : 'offered';
    return asked;
  }

  /** Whether an answer is new. Throws if no open question can take it. */
  isNew(id: string, answer: Json): boolean {
    const asked = this.#byId(id);
    if (asked?.answer !== undefined && fingerprint(asked.answer) === fingerprint(answer)) return false;
    if (asked && !asked.accepted && asked.state !== 'offered') return true;
    const open = this.open().map((question) => question.id);
    const problem = asked
      ? `The question ${id} has been answered already`
      : `No open question has the id "${id}"`;
    throw new SignalboxError('unknown-question', `${problem}. Open: ${open.join(', ') || 'none'}.`);
  }

  /** Whether the question has an answer that its function has yet to accept or refuse. */
  isChecking(id: string): boolean {
    const asked = this.#byId(id);
    return asked?.answer !== undefined && !asked.accepted;
  }

  /** Returns the question if its function is waiting for this answer now. */
  offer(id: string, answer: Json, commandId?: string): Asked | undefined {
    const asked = this.#byId(id);
    if (!asked) return undefined;
    asked.answer = answer;
    asked.commandId = commandId;
    if (asked.state !== 'awaited') return undefined;
    asked.state = 'offered';
    return asked;
  }

  accept(job: string, name: string): void {
    const asked = this.#find(job, name);
    if (asked?.answer === undefined) return;
    const { id, path } = asked.question;
    if (!asked.accepted) this.#report(path, { type: 'question.answered', id, answer: asked.answer });
    Object.assign(asked, { accepted: true, state: 'unasked' });
  }

  has(state: Asked['state'], job?: Job): boolean {
    return this.#all.some((asked) => asked.state === state && (!job || asked.job === job.key));
  }

  askedBy(job: Job): Asked[] {
    return this.#all.filter((asked) => asked.job === job.key);
  }

  open(): Question[] {
    return this.#all.filter((asked) => asked.answer === undefined).map((asked) => asked.question);
  }

  /** The job's call is gone. The next one will ask again. */
  forgetCall(job: Job): void {
    for (const asked of this.#all) if (asked.job === job.key) asked.state = 'unasked';
  }

  /** A restarted function may have taken a branch on which it no longer asks. */
  withdrawUnasked(): void {
    this.#withdraw((asked) => asked.state === 'unasked' && asked.answer === undefined);
  }

  /** Accepted answers stay, for a retry. */
  withdrawFrom(job: Job): void {
    this.#withdraw((asked) => asked.job === job.key && !asked.accepted);
    this.forgetCall(job);
  }

  #withdraw(matches: (asked: Asked) => boolean): void {
    if (!this.#all.some(matches)) return;
    for (const { question } of this.#all.filter(matches)) {
      this.#report(question.path, { type: 'question.withdrawn', id: question.id });
    }
    this.#all = this.#all.filter((asked) => !matches(asked));
  }

  #find(job: string, name: string): Asked | undefined {
    return this.#all.find((asked) => asked.job === job && asked.name === name);
  }

  #byId(id: string): Asked | undefined {
    return this.#all.find((asked) => asked.question.id === id);
  }
}
