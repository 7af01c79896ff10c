import type { Action } from '../../machines/outcome.js';
import { toReason } from '../../values/error.js';
import { hash } from '../../values/hash.js';
import { clone, fingerprint, type Json, toJson } from '../../values/json.js';
import { cutValue } from '../core/cut-value.js';
import type { StepDetails } from '../core/entry.js';
import type { Awaitable, CallInfo, StepInfo, StepOptions } from '../functions.js';
import type { CallSession } from './session.js';
import type { StepMeter } from './step-meter.js';

const MAX_PROMPT_LENGTH = 64_000;
const MAX_REPLY_LENGTH = 16_000;

/** What the steps of one function share. */
export interface StepSetting {
  session: CallSession;
  call: CallInfo;
  meter: StepMeter;
  recordsPrompts: boolean;
}

/** A step that has no stored result. `name` is its key in the journal. */
export interface NewStep<Value> {
  key: string;
  name: string;
  fn(): Awaitable<Value>;
  options: StepOptions<Value>;
}

/** Tells apart two inputs that are the same once they are cut. */
export const hashInput = (input: Json | undefined): string => hash(fingerprint([input]));

/** Runs a step, and resolves when its result is stored. */
export async function runStep<Value>(setting: StepSetting, step: NewStep<Value>): Promise<Value> {
  const isAction = step.options.kind !== 'model';
  const endStep = setting.session.beginStep(isAction);
  if (endStep instanceof Promise) return endStep;
  try {
    return clone(await (isAction ? runAction(setting, step) : runModelCall(setting, step))) as Value;
  } finally {
    endStep();
  }
}

async function runAction<Value>(setting: StepSetting, step: NewStep<Value>): Promise<Json> {
  const { session, meter } = setting;
  const { name } = step;
  const info = describeStep(setting, step);
  const { kind, input } = info;
  const action: Action = { name: info.name, ...(input !== undefined && { input: cutValue(input) }) };
  const keepAction = (news: Partial<Action>, known: StepDetails) =>
    session.exchange(
      { type: 'action', name, action: { ...action, ...news }, details: known },
      'stored',
      name,
    );

  const details = { kind, ...(action.input !== input && { inputHash: hashInput(input) }) };

  // An action is on record before it runs, so that whoever redoes this work learns of it even after an abort.
  await keepAction({ unfinished: true }, details);
  const measure = meter.start();
  try {
    const { value, output } = await perform(session, step, info);
    const finished = { ...action, output: cutValue(output) };
    await session.exchange(
      { type: 'step', name, value, action: finished, details: { ...details, ...measure() } },
      'stored',
      name,
    );
    return value;
  } catch (error) {
    await keepAction(
      { error: describeError(error) },
      { ...details, ...measure(), thrown: fieldsOf(error) },
    ).catch(() => {});
    throw error;
  }
}

/** A model call changes nothing, so it is recorded only when it ends, however it does. */
async function runModelCall<Value>(setting: StepSetting, step: NewStep<Value>): Promise<Json> {
  const { session, meter, recordsPrompts } = setting;
  const { name, options } = step;
  const info = describeStep(setting, step);
  const measure = meter.start();
  const describe = (): StepDetails => {
    const prompt = recordsPrompts ? readPrompt(options.input) : undefined;
    const input = prompt !== undefined && { input: cutValue(prompt, MAX_PROMPT_LENGTH) };
    return { kind: 'model', name: info.name, ...input, ...measure() };
  };
  const stopWatching = session.onEnd(() =>
    session.sayAfterEnd({
      type: 'noReply',
      name,
      details: { ...describe(), error: session.endReason.message, unfinished: true },
    }),
  );

  const { value, output } = await perform(session, step, info)
    .catch((error) => {
      session.say({ type: 'noReply', name, details: { ...describe(), error: describeError(error) } });
      throw error;
    })
    .finally(stopWatching);
  const details = { ...describe(), output: cutValue(output, MAX_REPLY_LENGTH) };
  await session.exchange({ type: 'step', name, value, details }, 'stored', name);
  return value;
}

async function perform<Value>(session: CallSession, { key, fn, options }: NewStep<Value>, info: StepInfo) {
  const wrap = session.environment.around?.step;
  const run = async () => session.whileHeld(fn);
  const value = toJson(await (wrap ? wrap(info, run) : run()), `step(${JSON.stringify(key)})`, 'output');
  const { toOutput } = options;
  return {
    value,
    output: toOutput ? toJson(toOutput(clone(value) as Value), 'toOutput()', 'output') : value,
  };
}

function describeStep<Value>({ call }: StepSetting, { key, options }: NewStep<Value>): StepInfo {
  const { kind = 'step', name = key, input } = options;
  const isKnown = input !== undefined && !(kind === 'model' && typeof input === 'function');
  return {
    kind,
    name: String(name),
    key,
    input: isKnown ? toJson(input, 'input', 'output') : undefined,
    call,
  };
}

/** This also runs during an abort, where nothing may throw. */
function readPrompt(input: unknown): Json | undefined {
  try {
    const prompt = typeof input === 'function' ? input() : input;
    return prompt === undefined ? undefined : toJson(prompt, 'input', 'output');
  } catch (error) {
    return describeError(error);
  }
}

function fieldsOf(error: unknown): Record<string, Json> {
  const fields = ['name', 'code', 'status', 'retryable'].map((name) => [name, Object(error)[name]]);
  return Object.fromEntries(
    fields.filter(
      ([, value]) => typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value),
    ),
  );
}

const describeError = (error: unknown) => String(cutValue(toReason(error, '').message));
