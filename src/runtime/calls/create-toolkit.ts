import { SignalboxError } from '../../values/error.js';
import { clone, type Json, toJson } from '../../values/json.js';
import { describeIssues, isStandardSchema } from '../../values/standard-schema.js';
import { toUsage } from '../../values/usage.js';
import type { AskOptions, Awaitable, Toolkit } from '../functions.js';
import type { Asking } from '../host/entry.js';
import { type CallSession, handled } from './call-session.js';

/** `space` keeps the keys of several functions in one call apart, as when policies judge a plan. */
export function createToolkit(session: CallSession, space = ''): Toolkit {
  return new Tools(session, space);
}

/**
 * Every field is its own, so that users can destructure and spread it. It is a class so that all toolkits
 * share one getter: an object literal with a getter is several times larger and slower.
 */
class Tools implements Toolkit {
  static readonly #lazySignal = {
    enumerable: true,
    configurable: true,
    get(this: Tools) {
      return this.#session.abortSignal;
    },
  };

  readonly #session: CallSession;
  readonly #space: string;
  #keys: Keys | undefined;
  declare readonly abortSignal: AbortSignal;
  readonly context: unknown;
  readonly idempotencyKey: string;
  readonly attempt: number;
  readonly runId: string;
  readonly budget = {};
  readonly path: string[];

  readonly spend: Toolkit['spend'] = (spending) =>
    this.#session.say({ type: 'spend', usage: toUsage(spending), inStep: this.#session.inStep });
  readonly progress: Toolkit['progress'] = (text) =>
    this.#session.say({ type: 'progress', text: String(text) });
  readonly step: Toolkit['step'] = (key, fn, { kind = 'step', name = key, input } = {}) => {
    const { call, workplace } = this.#session;
    const wrap = workplace.around?.step;
    const info = call && { kind, name, key, input: input as Json, call };
    const run = wrap && info ? () => wrap(info, async () => fn()) as ReturnType<typeof fn> : fn;
    return handled(this.#ownKeys().step(key, run));
  };
  readonly ask: Toolkit['ask'] = (key, question) => handled(this.#ownKeys().ask(key, question));

  constructor(session: CallSession, space: string) {
    const { runId, scope, job, path, effect } = session.request;
    this.#session = session;
    this.#space = space;
    this.context = session.workplace.context;
    this.idempotencyKey = `${scope && `${scope.length}:${scope}/`}${runId}${job}${space && `/${space}`}`;
    this.attempt = effect.name === 'execute' ? effect.args.attempt : 1;
    this.runId = runId;
    this.path = path.slice();
    Object.defineProperty(this, 'abortSignal', Tools.#lazySignal);
  }

  #ownKeys(): Keys {
    this.#keys ??= new Keys(this.#session, this.#space);
    return this.#keys;
  }
}

/** The steps and questions of one function. */
class Keys {
  readonly #session: CallSession;
  readonly #space: string;
  readonly #records: Map<string, Json>;
  readonly #used = new Set<string>();

  constructor(session: CallSession, space: string) {
    this.#session = session;
    this.#space = space;
    this.#records = new Map(session.request.steps);
  }

  async step<T>(key: string, fn: () => Awaitable<T>): Promise<T> {
    const session = this.#session;
    const name = this.#claim('step', key);
    if (this.#records.has(name)) return clone(this.#records.get(name)) as T;

    let value: Json;
    const endStep = session.beginStep();
    try {
      value = toJson(await fn(), `step(${JSON.stringify(key)})`, 'output');
      await session.exchange({ type: 'step', name, value }, 'stored', name);
    } catch (error) {
      this.#used.delete(`step ${key}`);
      throw error;
    } finally {
      endStep();
    }
    return clone(value) as T;
  }

  async ask<Answer>(key: string, question: AskOptions<Answer>): Promise<Answer> {
    const { text, data, schema } = question ?? {};
    if (typeof text !== 'string' || (schema !== undefined && !isStandardSchema(schema))) {
      throw new SignalboxError(
        'invalid-question',
        'ask(key, question) needs question.text, and any schema must be a Standard Schema.',
      );
    }
    const name = this.#claim('ask', key);
    this.#session.noteQuestion();
    const asking: Asking = { name, text: toJson(text, 'text', 'ticket') as string };
    if (data !== undefined) asking.data = toJson(data, 'data', 'output');

    for (let problem: string | undefined; ; ) {
      const answer = clone(
        await this.#session.exchange({ type: 'ask', asking: { ...asking, problem } }, 'answer', name),
      );
      const checked = schema ? await schema['~standard'].validate(answer) : { value: answer as Answer };
      if (!checked.issues) {
        this.#session.accept(name);
        return checked.value;
      }
      problem = describeIssues(checked.issues);
    }
  }

  #claim(kind: 'step' | 'ask', key: string): string {
    this.#session.throwIfOver();
    if (typeof key !== 'string' || key === '')
      throw new SignalboxError('invalid-key', `${kind}() needs a key, as a string.`);
    if (this.#used.has(`${kind} ${key}`)) {
      throw new SignalboxError(
        'duplicate-key',
        `The ${kind} key "${key}" is used twice in one call. Give each its own.`,
      );
    }
    this.#used.add(`${kind} ${key}`);
    return this.#space ? `${this.#space}/${key}` : key;
  }
}
