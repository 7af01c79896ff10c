import type { Attributes, Context, Link, Span, Tracer } from '@opentelemetry/api';
import type { StepInfo } from '../../runtime/functions.js';
import type { Usage } from '../../values/usage.js';
import {
  describeStep,
  describeThrown,
  describeToolResult,
  type Facts,
  type SpanStart,
} from './describe-span.js';
import type { Api } from './load-api.js';
import { readTraceparent, writeTraceparent } from './traceparent.js';
import { UsageMeter } from './usage-meter.js';

export interface Recorder {
  api: Api;
  tracer: Tracer;
  recordContent: boolean;
}

/** The run that a span belongs to. */
export interface TracedRun {
  runId: string;
  thread?: string | undefined;
}

interface Placement {
  run: TracedRun;
  context: Context;
  links?: Link[];
  parent?: OpenSpan;
}

/** A span and the spans inside it that have not ended. Ending it ends them, so an aborted call leaves none behind. */
export class OpenSpan {
  readonly #recorder: Recorder;
  readonly #run: TracedRun;
  readonly #span: Span;
  readonly #context: Context;
  readonly #parent: OpenSpan | undefined;
  readonly #children = new Set<OpenSpan>();
  readonly #meter: UsageMeter;
  #ended = false;

  /** A span in the run's own trace, linked to the active span. Without such a trace, it is inside the active span. */
  static root(recorder: Recorder, run: TracedRun, start: SpanStart, traceparent?: string): OpenSpan {
    const { context, trace } = recorder.api;
    const origin = readTraceparent(traceparent);
    const active = context.active();
    if (!origin) return new OpenSpan(recorder, start, { run, context: active });
    const caller = trace.getSpanContext(active);
    const links = caller && caller.traceId !== origin.traceId ? [{ context: caller }] : [];
    return new OpenSpan(recorder, start, { run, context: trace.setSpanContext(active, origin), links });
  }

  private constructor(recorder: Recorder, start: SpanStart, { run, context, links, parent }: Placement) {
    this.#recorder = recorder;
    this.#run = run;
    this.#parent = parent;
    this.#meter = new UsageMeter(recorder.api);
    const attributes = {
      'gen_ai.conversation.id': run.thread ?? run.runId,
      'signalbox.run.id': run.runId,
      ...this.#flatten(start),
    };
    this.#span = recorder.tracer.startSpan(start.name, { attributes, links }, context);
    this.#context = recorder.api.trace.setSpan(context, this.#span);
    if (parent) parent.#children.add(this);
  }

  get hasEnded(): boolean {
    return this.#ended;
  }

  /** Absent when no OpenTelemetry SDK is set up. */
  get traceparent(): string | undefined {
    const identity = this.#span.spanContext();
    return this.#recorder.api.isSpanContextValid(identity) ? writeTraceparent(identity) : undefined;
  }

  child(start: SpanStart, context = this.#context): OpenSpan {
    return new OpenSpan(this.#recorder, start, { run: this.#run, context, parent: this });
  }

  /** Runs a function of the user's with this span active, so that whatever it traces nests inside. */
  run(next: () => Promise<unknown>): Promise<unknown> {
    return this.#recorder.api.context.with(this.#meter.watch(this.#context), next);
  }

  /** Runs one of that function's steps in a span of its own. */
  async runStep(step: StepInfo, next: () => Promise<unknown>): Promise<unknown> {
    const { context, trace } = this.#recorder.api;
    // The function may have made a span of its own active, or this step may be inside another.
    const active = context.active();
    const isInTrace = trace.getSpanContext(active)?.traceId === this.#span.spanContext().traceId;
    const span = this.child(describeStep(step), isInTrace ? active : this.#meter.watch(this.#context));
    try {
      const result = await context.with(span.#context, next);
      span.end(step.kind === 'tool' ? describeToolResult(result) : undefined);
      return result;
    } catch (error) {
      span.end(describeThrown(error));
      throw error;
    }
  }

  spend(usage: Usage): void {
    if (this.#ended) this.#parent?.spend(usage);
    else this.#meter.add(usage);
  }

  set(facts: Facts): void {
    if (!this.#ended) this.#span.setAttributes(this.#flatten(facts));
  }

  addEvent(name: string, facts: Facts): void {
    if (!this.#ended) this.#span.addEvent(name, this.#flatten(facts));
  }

  end(facts: Facts = { attributes: {} }, at?: number): void {
    if (this.#ended) return;
    const status = facts.attributes['signalbox.status'];
    // Work that a wait or a stop cuts short says so too.
    const inherited = status === 'waiting' || status === 'abandoned' ? { 'signalbox.status': status } : {};
    for (const child of this.#children) child.end({ attributes: inherited }, at);

    this.set(facts);
    this.set({ attributes: this.#meter.attributes });
    if (facts.failure) {
      const { api, recordContent } = this.#recorder;
      const { code, message } = facts.failure;
      this.#span.setAttribute('error.type', code);
      this.#span.setStatus({ code: api.SpanStatusCode.ERROR, message: recordContent ? message : code });
    }
    this.#ended = true;
    if (this.#parent) this.#parent.#children.delete(this);
    this.#span.end(at);
  }

  /** For a run that was stopped, which has no last event. */
  abandon(at: number): void {
    this.end({ attributes: { 'signalbox.status': 'abandoned' } }, at);
  }

  #flatten({ attributes, content }: Facts): Attributes {
    const all = { ...attributes, ...(this.#recorder.recordContent && content?.()) };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  }
}
