import type { RunEvent } from '../../machines/run-event.js';
import type { CallInfo, StepInfo } from '../../runtime/functions.js';
import type { Usage } from '../../values/usage.js';
import { describeCall, describeThrown, describeWorkflow } from './describe-span.js';
import { OpenSpan, type Recorder, type TracedRun } from './open-span.js';
import { RecentMap } from './recent-map.js';
import { RunSpans } from './run-spans.js';

/** A run that is stopped has no last event, so one that stays silent this long is taken to be over. */
const ABANDONED_AFTER_MS = 60 * 60_000;

/** What a run's span is opened with. The team is unknown if this process did not hear the run start or resume. */
interface Workflow extends TracedRun {
  team?: string;
  traceparent?: string | undefined;
}

/** Brings each event, call, step and payment to the spans of its run. */
export class TracedRuns {
  readonly #recorder: Recorder;
  /** Runs before their first event, by `traceparent`. A start may be refused because another run has its id. */
  readonly #starting = new RecentMap<OpenSpan>(ABANDONED_AFTER_MS, (span, at) => span.abandon(at));
  readonly #running = new RecentMap<RunSpans>(ABANDONED_AFTER_MS, (spans, at) => spans.abandon(at));
  /** Kept past a wait, because `team.logic` goes on after an answer without a `run.resumed` event. */
  readonly #origins = new RecentMap<Workflow>();
  readonly #calls = new WeakMap<CallInfo, OpenSpan>();

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  start(run: Workflow): string | undefined {
    const workflow = this.#openWorkflow(run);
    const { traceparent } = workflow;
    if (traceparent) this.#starting.set(traceparent, workflow);
    else workflow.end();
    return traceparent;
  }

  record(event: RunEvent): void {
    const { runId } = event;
    const isLast = event.type === 'run.finished' || event.type === 'run.waiting';
    // Neither is work: resuming a finished run only repeats its last event, and a waiting run may refuse an answer.
    if ((isLast || event.type === 'input.refused') && !this.#running.get(runId)) return;
    const spans =
      event.type === 'run.started' || event.type === 'run.resumed'
        ? this.#begin(event)
        : this.#continue(runId);
    this.#running.set(runId, spans);
    spans.record(event);
    if (isLast) this.#running.take(runId);
    if (event.type === 'run.finished') this.#origins.take(runId);
  }

  async runCall(call: CallInfo, next: () => Promise<unknown>): Promise<unknown> {
    const { span, endsWithCall } = this.#enter(call);
    this.#calls.set(call, span);
    try {
      const result = await span.run(next);
      if (endsWithCall) span.end();
      return result;
    } catch (error) {
      // A delegation outlives a failed attempt, since it may be retried.
      if (endsWithCall || call.name === 'digest') span.end(describeThrown(error));
      throw error;
    }
  }

  /** A model step gets no span, since the conventions put the model client's own directly under the agent or plan. */
  runStep(step: StepInfo, next: () => Promise<unknown>): Promise<unknown> {
    const span = this.#spanOf(step.call);
    return span && step.kind !== 'model' ? span.runStep(step, next) : next();
  }

  spend(usage: Usage, call: CallInfo): void {
    this.#spanOf(call)?.spend(usage);
  }

  #begin({
    type,
    runId,
    team,
    thread,
    traceparent,
  }: Extract<RunEvent, { type: 'run.started' | 'run.resumed' }>): RunSpans {
    this.#running.drop(runId);
    // A run that started without telemetry has stored no trace, so only this process knows of one.
    const origin =
      traceparent ?? (type === 'run.resumed' ? this.#origins.get(runId)?.traceparent : undefined);
    const started = type === 'run.started' && origin ? this.#starting.take(origin) : undefined;
    const workflow = started ?? this.#openWorkflow({ runId, team, thread, traceparent: origin });
    this.#origins.set(runId, { runId, team, thread, traceparent: origin ?? workflow.traceparent });
    return new RunSpans(workflow);
  }

  #continue(runId: string): RunSpans {
    return (
      this.#running.get(runId) ?? new RunSpans(this.#openWorkflow(this.#origins.get(runId) ?? { runId }))
    );
  }

  /** A Temporal worker hears no events, so there each call has a span of its own in the run's trace. */
  #enter(call: CallInfo): { span: OpenSpan; endsWithCall: boolean } {
    const { runId, traceparent } = call;
    const spans = this.#running.get(runId);
    if (!spans)
      return {
        span: OpenSpan.root(this.#recorder, call, describeCall(call), traceparent),
        endsWithCall: true,
      };
    this.#running.set(runId, spans);
    return spans.enter(call);
  }

  #spanOf(call: CallInfo): OpenSpan | undefined {
    const spans = this.#running.get(call.runId);
    // A run that makes steps or pays is not silent.
    if (spans) this.#running.set(call.runId, spans);
    return this.#calls.get(call) ?? spans?.spanAt(call);
  }

  #openWorkflow(run: Workflow): OpenSpan {
    return OpenSpan.root(this.#recorder, run, describeWorkflow(run.team), run.traceparent);
  }
}
