import { parseSignal, stamp } from '../../signals/parse-signal.js';
import type { CheckedSignal, Signal } from '../../signals/signal.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { clone, fingerprint, type Json, toJson } from '../../values/json.js';
import { describeIssues, type StandardSchema, type Validation } from '../../values/standard-schema.js';
import type { CallArgs } from '../core/commands.js';
import type { Brief } from '../functions.js';
import type { TeamDefinition } from '../team-definition.js';
import { createInbox } from './inbox.js';
import { offerRecords } from './records.js';
import { runLogic } from './run-logic.js';
import type { CallSession } from './session.js';
import { callUser } from './toolkit.js';

export async function executeSpecialist(
  session: CallSession,
  team: TeamDefinition,
  args: CallArgs['execute'],
): Promise<Json> {
  const name = args.digest.handoff.to;
  const { execute, logic, outputSchema } = team.specialists.get(name) ?? {};
  const brief: Brief = {
    digest: clone(args.digest),
    inputs: clone(args.inputs),
    constraints: args.constraints.slice(),
    route: args.route,
  };
  const sender = new Sender(session, outputSchema);
  const send = (signal: Signal) => sender.send(signal);

  let returned: unknown;
  try {
    returned = await callUser(session, { team, name: 'execute' }, (toolkit) => {
      if (execute)
        return execute({
          ...toolkit,
          ...offerRecords(session),
          ...brief,
          earlier: clone(args.earlier),
          send,
          inbox: createInbox(session),
        });
      if (logic) return runLogic(logic, brief, { ...toolkit, earlier: clone(args.earlier) }, session, send);
      throw new SignalboxError('wrong-team', `The team no longer has a specialist "${name}".`, {
        retryable: false,
      });
    });
  } finally {
    if (sender.backlog) await sender.backlog;
  }
  return checkOutput(returned, outputSchema);
}

const printOf = (signal: CheckedSignal) => fingerprint(stamp(signal, '', ''));

/** Checks a call's signals and passes them on in order. */
class Sender {
  /** Present once an asynchronous schema has held a handoff back, and later signals behind it. */
  backlog: Promise<void> | undefined;
  readonly #session: CallSession;
  readonly #outputSchema: StandardSchema | undefined;
  /** Signals that an earlier call of this job sent, and that this one has not sent again yet. */
  readonly #alreadySent: string[];
  #handedOff = false;

  constructor(session: CallSession, outputSchema: StandardSchema | undefined) {
    this.#session = session;
    this.#outputSchema = outputSchema;
    this.#alreadySent = session.request.sent.map(printOf);
  }

  send(given: Signal): void {
    const signal = this.#check(parseSignal(given));
    if (!this.backlog && !(signal instanceof Promise)) return this.#say(signal);
    this.backlog = Promise.all([signal, this.backlog]).then(
      ([checked]) => this.#say(checked),
      (error) => this.#session.fail(new SignalboxError('invalid-output', toReason(error, '').message)),
    );
  }

  #say(signal: CheckedSignal): void {
    const repeat = this.#alreadySent.length === 0 ? -1 : this.#alreadySent.indexOf(printOf(signal));
    if (repeat >= 0) this.#alreadySent.splice(repeat, 1);
    else this.#session.say({ type: 'signal', signal });
  }

  /** Only the first handoff's output is used, so only it is checked and kept. */
  #check(signal: CheckedSignal): CheckedSignal | Promise<CheckedSignal> {
    if (signal.type !== 'signal.handoff') return signal;
    const { output, ...bare } = signal;
    const checked =
      this.#handedOff || output === undefined ? undefined : checkOutput(output, this.#outputSchema);
    this.#handedOff = true;
    if (checked === undefined) return bare;
    return checked instanceof Promise
      ? checked.then((value) => ({ ...bare, output: value }))
      : { ...bare, output: checked };
  }
}

function checkOutput(output: unknown, schema: StandardSchema | undefined): Json | Promise<Json> {
  if (!schema) return toJson(output, 'output', 'output');
  const read = (validation: Validation<unknown>) => {
    if (!validation.issues) return toJson(validation.value, 'output', 'output');
    throw new SignalboxError(
      'invalid-output',
      `The output does not fit outputSchema: ${describeIssues(validation.issues)}`,
    );
  };
  // An undefined result is null, so a schema may ask for either.
  const orNull = (validation: Validation<unknown>) =>
    validation.issues && output === undefined ? checkOutput(null, schema) : read(validation);
  const validation = schema['~standard'].validate(output);
  return validation instanceof Promise ? validation.then(orNull) : orNull(validation);
}
