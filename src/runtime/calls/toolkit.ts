import { SignalboxError } from '../../values/error.js';
import { clone, type Json, toJson } from '../../values/json.js';
import { describeIssues, isStandardSchema, jsonSchemaOf } from '../../values/standard-schema.js';
import { toUsage } from '../../values/usage.js';
import type { Asking } from '../core/entry.js';
import type { AskOptions, Awaitable, CallInfo, StepOptions, Toolkit } from '../functions.js';
import { type TeamDefinition, teamsAlong } from '../team-definition.js';
import { type CallSession, handled } from './session.js';
import { StepMeter } from './step-meter.js';
import { runStep, type StepSetting } from './steps.js';

/** One of the user's functions within a call. */
export interface UserFunction {
  team: TeamDefinition;
  name: CallInfo['name'];
  /** Keeps the keys of several functions in one call apart, as when policies judge a plan. */
  space?: string;
}

/** Calls one of the user's functions with a new toolkit, inside the run's `around` if it has one. */
export function callUser(
  session: CallSession,
  user: UserFunction,
  call: (toolkit: Toolkit) => unknown,
): unknown {
  const { around } = session.environment;
  const info = describeCall(session, user);
  const run = () => session.whileHeld(() => call(createToolkit(session, user, info)));
  return around ? around(info, async () => run()) : run();
}

function describeCall(
  { request: { runId, path, lineage, effect, thread, traceparent } }: CallSession,
  { team, name }: UserFunction,
): CallInfo {
  const hasSpecialist = effect.name === 'execute' || effect.name === 'verify';
  return {
    name,
    runId,
    path: [...path],
    team: team.config.name,
    ...(hasSpecialist && { specialist: effect.args.digest.handoff.to }),
    specialists: hasSpecialist ? [...lineage, effect.args.digest.handoff.to] : [...lineage],
    attempt: effect.name === 'execute' ? effect.args.attempt : 1,
    ...(thread && { thread }),
    ...(traceparent && { traceparent }),
  };
}

export function createToolkit(
  session: CallSession,
  user: UserFunction,
  info = describeCall(session, user),
): Toolkit {
  const { runId, scope, job, path, effect, budget } = session.request;
  const meter = new StepMeter(session.environment.clock);
  const recordsPrompts = teamsAlong(session.environment.team, session.request.lineage).every(
    (team) => team.recordPrompts,
  );
  const keys = new Keys({ session, call: info, meter, recordsPrompts }, user);
  return {
    context: session.environment.context,
    abortSignal: session.abortSignal,
    idempotencyKey: `${scope && `${scope.length}:${scope}/`}${runId}${job}${user.space ? `/${user.space}` : ''}`,
    attempt: effect.name === 'execute' ? effect.args.attempt : 1,
    runId,
    path: [...path],
    budget: { ...budget },
    spend: (spending) => {
      const usage = toUsage(spending);
      if (!session.hasEnded) session.environment.around?.spend?.({ ...usage }, info);
      meter.spend(usage);
      session.say({ type: 'spend', usage });
    },
    progress: (text) => session.say({ type: 'progress', text: String(text) }),
    step: (key, fn, options) => handled(keys.step(key, fn, options)),
    ask: (key, question) => handled(keys.ask(key, question)),
  };
}

/** The steps and questions of one function, by their keys. */
class Keys {
  readonly #session: CallSession;
  readonly #user: UserFunction;
  readonly #setting: StepSetting;
  readonly #records: Map<string, Json>;
  readonly #used = new Set<string>();

  constructor(setting: StepSetting, user: UserFunction) {
    const { session } = setting;
    this.#session = session;
    this.#user = user;
    this.#setting = setting;
    this.#records = new Map(session.request.steps);
  }

  async step<T>(key: string, fn: () => Awaitable<T>, options: StepOptions<T> = {}): Promise<T> {
    const name = this.#claim('step', key);
    if (this.#records.has(name)) return clone(this.#records.get(name)) as T;
    try {
      return await runStep(this.#setting, { key, name, fn, options });
    } catch (error) {
      this.#used.delete(`step ${key}`);
      throw error;
    }
  }

  async ask<Answer>(key: string, question: AskOptions<Answer>): Promise<Answer> {
    const { text, data, schema, kind = 'input' } = question ?? {};
    if (typeof text !== 'string' || (schema !== undefined && !isStandardSchema(schema))) {
      throw new SignalboxError(
        'invalid-question',
        'ask(key, question) needs question.text, and any schema must be a Standard Schema.',
      );
    }
    if (kind !== 'input' && kind !== 'approval')
      throw new SignalboxError('invalid-question', "A question's kind must be 'approval' or 'input'.");
    const name = this.#claim('ask', key);
    const asking: Asking = {
      name,
      kind,
      text: toJson(text, 'text', 'ticket') as string,
      schema: schema && jsonSchemaOf(schema),
    };
    if (data !== undefined) asking.data = toJson(data, 'data', 'output');

    for (let problem: string | undefined; ; ) {
      const answer = clone(
        await this.#session.exchange({ type: 'ask', asking: { ...asking, problem } }, 'answer', name),
      );
      const checked = schema ? await schema['~standard'].validate(answer) : { value: answer as Answer };
      if (!checked.issues) {
        this.#session.throwIfEnded();
        this.#session.say({ type: 'accept', name });
        return checked.value;
      }
      problem = describeIssues(checked.issues);
    }
  }

  #claim(kind: 'step' | 'ask', key: string): string {
    this.#session.throwIfEnded();
    if (typeof key !== 'string' || key === '')
      throw new SignalboxError('invalid-key', `${kind}() needs a key, as a string.`);
    if (this.#used.has(`${kind} ${key}`))
      throw new SignalboxError(
        'duplicate-key',
        `The ${kind} key "${key}" is used twice in one call. Give each its own.`,
      );
    this.#used.add(`${kind} ${key}`);
    return this.#user.space ? `${this.#user.space}/${key}` : key;
  }
}
