import type { Digest, Rejection } from '../digest/digest.js';
import type { Budget } from '../machines/budget.js';
import type { Action, Conflict, Question, Result } from '../machines/outcome.js';
import type { Task } from '../machines/task.js';
import type { KnowledgeEntry } from '../recall/knowledge.js';
import type { Envelope } from '../routes/envelope.js';
import type { Route } from '../routes/route.js';
import type { RoutedOf, RoutedSignal, Signal } from '../signals/signal.js';
import type { Json } from '../values/json.js';
import type { StandardSchema } from '../values/standard-schema.js';
import type { Spending, Usage } from '../values/usage.js';

/** Every function of the user's may be sync or async. */
export type Awaitable<T> = T | PromiseLike<T>;

/** What to ask a person. */
export interface AskOptions<Answer = Json> {
  text: string;
  /** What the answer is about, such as the action to approve. It must be JSON. */
  data?: unknown;
  /** An answer that fails it is refused, and the question stays open. */
  schema?: StandardSchema<Answer>;
  /**
   * Tells a user interface whether to offer yes and no, or a field.
   * @default 'input'
   */
  kind?: Question['kind'];
}

/** How a step is described in a result's `actions`, in a trace's `calls` and in telemetry. */
export interface StepOptions<Value = unknown> {
  /**
   * A `model` step only calls a model, so it is not listed as an action.
   * @default 'step'
   */
  kind?: 'step' | 'tool' | 'model';
  /** @default the step's key */
  name?: string;
  /**
   * What the step acts on, such as an order id and an amount, or a model's prompt. It must be JSON. A `model` step
   * that writes its prompt as it runs may give a function, which is called when the step has ended.
   */
  input?: unknown;
  /**
   * Picks the `output` that is shown from the step's result.
   * @default the whole result
   */
  toOutput?(value: Value): unknown;
}

/** What every function of the user's gets. */
export interface Toolkit<Context = unknown> {
  /** The run's `context` option. It is never stored. */
  context: Context;
  /** Fires on interrupt, timeout, spent budget, wait or cancel. Whatever comes after it is ignored. */
  abortSignal: AbortSignal;
  /** Counts tokens or cost toward the run's usage and budget. */
  spend(usage: Spending): void;
  /** Live text for people. It reaches no other actor and is not stored. */
  progress(text: string): void;
  /**
   * Runs `fn` at least once, and resolves when its result is stored. It is listed in the result's `actions`. After a crash, retry or wait the
   * record is returned instead. It is a JSON copy even the first time, so a `Date` comes back as a string.
   * A key used twice throws, unless its `fn` threw.
   */
  step<T>(key: string, fn: () => Awaitable<T>, options?: StepOptions<NoInfer<T>>): Promise<T>;
  /**
   * Asks a person. The answer is bound to key, text and data. When the whole run waits, the function is
   * aborted, and runs again from its start on `resume`.
   */
  ask<Answer = Json>(key: string, question: AskOptions<Answer>): Promise<Answer>;
  /** The same after a crash, retry or wait, and different for any other work. */
  idempotencyKey: string;
  /** 1, and one more for each retry after a failure. */
  attempt: number;
  runId: string;
  /** The limits of the whole run. A field that is absent has no limit, or its default. */
  budget: Budget;
  /** Delegation ids from the root team down, as on the events of this work. */
  path: string[];
}

/** What a specialist is told. The ticket is never here. */
export interface Brief {
  digest: Digest;
  /** What `digest.handoff.inputs` names. */
  inputs: Record<string, Json>;
  /** The task's constraints, word for word. */
  constraints: string[];
  route: Route;
}

/** The signals that have come for a specialist. */
export interface Inbox {
  /** Takes those that have come. */
  read(): RoutedSignal[];
  /** Takes them once there is one, or resolves with none after `timeoutMs`. */
  wait(timeoutMs: number): Promise<RoutedSignal[]>;
}

/** What `execute` gets. */
export interface ExecuteArgs<Context = unknown> extends Toolkit<Context>, Brief {
  /** Throws at once on an invalid or oversized signal. */
  send(signal: Signal): void;
  inbox: Inbox;
  /** What this run's superseded, cancelled and failed delegations to this specialist did. Do not do it again. */
  earlier: Action[];
}

/** Streams the run's answer to its readers, as `output.delta` events. In a nested team it does nothing. */
export interface Write {
  (text: string): void;
  /** Takes back what this function has written, as before it tries a model again. */
  reset(): void;
}

/** What `digest` gets. */
export interface DigestArgs<Context = unknown, TeamResult = Result> extends Toolkit<Context> {
  /** For a direct answer. Still return it whole. If a plan is returned instead, the text is taken back. */
  write: Write;
  task: Task;
  roster: { name: string; description: string }[];
  route: Route;
  envelope: Envelope;
  /** 1 for the first plan, and one more after each accepted plan. */
  round: number;
  /** How similar tasks were briefed before, in this team and scope. */
  recalled: KnowledgeEntry[];
  results: TeamResult[];
  signals: RoutedSignal[];
  conflicts: Conflict[];
  /** Why the last try of this round was refused. Empty on the first. */
  rejections: Rejection[];
  /** The try that `rejections` speak of, unless it was not JSON. */
  refused?: Json;
  /** What the whole run has spent so far. Compare it with `budget` to plan within what is left. */
  usage: Usage;
}

/** Work to delegate. It passes the gate whole or not at all. */
export interface Plan {
  delegate: Digest[];
  /** `'digest'` asks to see the results before going on. Default `'synthesize'`. */
  next?: 'synthesize' | 'digest';
  /** Asks for a deeper route, as far as `maxRoute` allows. */
  route?: Route;
}

/** What `digest` returns: a plan, the answer itself, or why it cannot go on. */
export type DigestReturn<Answer = unknown> = Plan | { answer: Answer } | { cannotProceed: string };

/** What `verify` gets. */
export interface VerifyArgs<Context = unknown, Output = unknown> extends Toolkit<Context> {
  digest: Digest;
  /** What the specialist `digest.handoff.to` returned. */
  output: Output;
  route: Route;
}

/** What `arbitrate` gets. */
export interface ArbitrateArgs<Context = unknown, TeamResult = Result> extends Toolkit<Context> {
  conflict: Conflict;
  results: TeamResult[];
  task: Task;
  route: Route;
}

/** What `arbitrate` returns: a decision, or nothing. */
export type Decision = { decision: string } | null | undefined;

/** What `synthesize` gets. */
export interface SynthesizeArgs<Context = unknown, TeamResult = Result> extends Toolkit<Context> {
  /** Streams the answer while it is being written. Still return it whole. */
  write: Write;
  task: Task;
  results: TeamResult[];
  signals: RoutedSignal[];
  conflicts: Conflict[];
  route: Route;
}

/** The functions that lead a team. If one throws, the run is `failed`. */
export interface Coordinator<Context = unknown, TeamResult = Result, Output = unknown, Answer = unknown> {
  /** Writes the next plan. It is called again with `rejections` when the gate refuses one, three times at most. */
  digest(args: DigestArgs<Context, TeamResult>): Awaitable<DigestReturn<Answer>>;
  /** Names the acceptance criteria that an output does not meet. Any counts as low confidence. */
  verify?(
    args: VerifyArgs<Context, TeamResult extends { status: 'done'; output: infer Done } ? Done : never>,
  ): Awaitable<{ unmet: string[] }>;
  /** Decides a conflict, or returns nothing if it cannot. */
  arbitrate?(args: ArbitrateArgs<Context, TeamResult>): Awaitable<Decision> | Awaitable<void>;
  /** Makes the run's output. Default: the standing outputs by id. */
  synthesize?(args: SynthesizeArgs<Context, TeamResult>): Awaitable<Output>;
}

/** What a policy is asked to judge. */
export type PolicySubject =
  | { type: 'digest'; digest: Digest }
  | { type: 'escalation'; signal: RoutedOf<'signal.escalation'> }
  | { type: 'output'; output: Json };

/** What a policy gets. For a nested team's digest, `task` is that team's. */
export type PolicyArgs<Context = unknown> = Toolkit<Context> & { task: Task; scope?: string } & PolicySubject;

/** `ask` puts it to a person. `override` lets a run go on past a `policy` or `unsafe` escalation. */
export interface PolicyVerdict {
  verdict: 'allow' | 'deny' | 'ask' | 'override';
  reason?: string;
}

/** Judges digests, escalations and the output. If it throws or hangs, that is `deny`. */
export type Policy<Context = unknown> = (args: PolicyArgs<Context>) => Awaitable<PolicyVerdict>;

/** A call of one of the user's functions, as `around` sees it. */
export interface CallInfo {
  name: 'digest' | 'execute' | 'verify' | 'arbitrate' | 'synthesize' | 'policy';
  runId: string;
  path: string[];
  /** The name of the team that the function belongs to, or judges. */
  team: string;
  /** Present for `execute` and `verify`. */
  specialist?: string;
  /** The specialist of each delegation in `path`. */
  specialists: string[];
  attempt: number;
  /** The run's thread, if it has one. */
  thread?: string;
  /** What `around.start` gave when the run started. */
  traceparent?: string;
}

/** Wraps each call of the user's functions, to make a span or a logger current. It must return `next()`'s result. */
export interface Around {
  (call: CallInfo, next: () => Promise<unknown>): Promise<unknown>;
  /** Wraps each step that really runs, inside its call. A step whose result is already stored is not wrapped. */
  step?: (step: StepInfo, next: () => Promise<unknown>) => Promise<unknown>;
  /** Hears each `spend`. `call` is the same object that the wrapper of that call got. */
  spend?: (usage: Usage, call: CallInfo) => void;
  /**
   * Gives a W3C `traceparent` for a run that is about to start. It is stored with the run, and comes back in
   * each call and in `run.started` and `run.resumed`, so that other processes can add to the same trace.
   */
  start?: (run: { runId: string; team: string; thread?: string }) => Awaitable<string | undefined>;
}

/** A step, as `around.step` sees it. */
export interface StepInfo {
  kind: 'step' | 'tool' | 'model';
  name: string;
  key: string;
  input?: Json;
  /** The call of the function that runs the step. */
  call: CallInfo;
}
