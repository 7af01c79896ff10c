import type { AnyStateMachine } from 'xstate';
import { stop } from '../../machines/coordinator-context.js';
import { CHART_VERSION } from '../../machines/version.js';
import { Core, type Step as CoreStep } from '../../runtime/core/core.js';
import { type EntryBody, JOURNAL_FORMAT, type RunConfig } from '../../runtime/core/entry.js';
import { readAppEvent } from '../../runtime/runner/read-app-event.js';
import { NO_USAGE } from '../../values/usage.js';
import { noCoverage, recordCoverage } from './coverage.js';
import type { Step } from './step.js';

const HOLDER = { format: JOURNAL_FORMAT, version: CHART_VERSION };

/** The core alone, with no store and no calls. It is synchronous, so paths can be listed before any test runs. */
export class DryRun {
  readonly reached = noCoverage();
  readonly core: Core;

  constructor(chart: AnyStateMachine, config: RunConfig) {
    this.core = new Core().start(recordCoverage(this.reached), chart);
    this.#apply({ type: 'start', ...HOLDER, config });
  }

  take(step: Step): void {
    if (step.type === 'resume') this.#apply({ ...step, ...HOLDER });
    if (step.type === 'storeFails') this.core.halt(stop('failed', 'store-failed', ''));
    if (step.type === 'send') {
      this.core.root?.send(step.event);
      this.#follow(this.core.takeStep());
    }
    if (step.type === 'say' && step.job.state !== 'closed') {
      const { message, job } = step;
      if (message.type === 'noReply') return;
      if (message.type === 'signal' || message.type === 'spend')
        this.#apply({ ...message, key: job.node.key });
      else this.#apply({ ...message, job: job.key });
    }
  }

  #apply(entry: EntryBody): void {
    this.#follow(this.core.apply({ ...entry, at: 0 }));
    if (this.core.status !== 'waiting') return;
    const state = { runId: '', waiting: true, questions: [], usage: NO_USAGE, progress: {} };
    this.core.tellRoot({ type: 'run.published', events: [], state });
  }

  #follow({ commands }: CoreStep): void {
    for (const command of commands) {
      if (command.type === 'submit') this.#apply(readAppEvent(command.event));
      if (command.type === 'record' || (command.type === 'setTimer' && command.ms <= 0)) {
        if (!('job' in command.entry) || this.core.jobs.find(command.entry.job)) this.#apply(command.entry);
      }
    }
  }
}
