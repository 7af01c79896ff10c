import { type Actor, type AnyStateMachine, createActor } from 'xstate';
import type { Budget } from '../../machines/budget.js';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { selectRun } from '../../machines/select-run.js';
import { moveToward, type Route } from '../../routes/route.js';
import { bindCharts } from '../../runtime/core/bind-charts.js';
import type { Store } from '../../runtime/store/store.js';
import { createTeamLogic } from '../../runtime/team-logic.js';
import type { Signal } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import { manualClock } from '../manual-clock.js';
import { RealCalls } from '../script/real-calls.js';
import { replaceFunctions, type TeamFunction } from '../script/replace-functions.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { settle } from '../settle.js';
import { callMoves, pick, REASONS } from './call-moves.js';
import { type CallHistory, FakeCall, type FakeCallArgs, keyOf } from './fake-call.js';
import { RunMonitor } from './run-monitor.js';

/** One random move. Each number is read modulo the choices at hand, so every list of moves is a valid run. */
export interface Choice {
  /** One in `WORLD_ODDS` is the world's move, and the rest are an open function's. */
  mover: number;
  act: number;
  detail: number;
  /** 0 lets the run come to rest. Otherwise the next move races this one, `race - 1` microtasks later. */
  race: number;
}

export interface Scenario {
  route: Route;
  maxRoute: Route;
  concurrency: number;
  budget: Budget;
  choices: Choice[];
}

const WORLD_ODDS = 6;
const MAX_CLOSING_MOVES = 5000;
const RUN = { runId: 'explored', scope: '' };
const MINUTE = 60_000;

/** One random run of a team on the whole runtime, with a fake in place of every scripted function. */
export class RandomRun {
  /** What happened, in words. */
  readonly steps: string[] = [];
  readonly #scripted: ScriptedTeam;
  readonly #scenario: Scenario;
  readonly #logic: AnyStateMachine;
  readonly #store: Store;
  readonly #monitor: RunMonitor;
  readonly #real: RealCalls;
  readonly #clock = manualClock();
  readonly #histories = new Map<string, CallHistory>();
  readonly #realCalls = new Set<Promise<unknown>>();
  #calls: FakeCall[] = [];
  #actor: Actor<AnyStateMachine> | undefined;
  #fault: unknown;
  #storeIsDown = false;

  constructor(scripted: ScriptedTeam, scenario: Scenario, chart?: AnyStateMachine) {
    const team = replaceFunctions(
      scripted.team,
      (replaced) => (args: FakeCallArgs) => this.#call(replaced, args),
    );
    const { journal } = team.store;
    const append = journal.append.bind(journal);
    journal.append = (...batch) =>
      this.#storeIsDown
        ? Promise.reject(new SignalboxError('store-failed', 'The disk is full.', { retryable: false }))
        : append(...batch);
    this.#scripted = scripted;
    this.#scenario = scenario;
    this.#store = team.store;
    this.#monitor = new RunMonitor(scenario.concurrency);
    this.#real = new RealCalls(scripted, this.#noteFault);
    this.#logic = createTeamLogic({ ...team, concurrency: scenario.concurrency }, chart && bindCharts(chart));
  }

  /** Makes the scenario's moves, lets the run end, and throws if it broke an invariant. */
  async run(): Promise<Outcome> {
    const { choices, budget, concurrency } = this.#scenario;
    const maxRoute = moveToward(
      this.#scenario.maxRoute,
      'fast',
      this.#scripted.team.config.maxRoute ?? 'deep',
    );
    const route = moveToward(this.#scenario.route, 'fast', maxRoute);
    this.steps.push(`the run starts with ${JSON.stringify({ route, maxRoute, concurrency, budget })}`);
    this.#start({ task: this.#scripted.task, runId: RUN.runId, route, maxRoute, budget });
    try {
      await this.#rest();
      for (const choice of choices) {
        if (this.#outcome) break;
        await this.#move(choice);
      }
      await this.#rest();
      const outcome = await this.#finish();
      this.#monitor.checkEnd(await this.#store.journal.readEvents(RUN), outcome, this.#clock.pending);
      return outcome;
    } finally {
      this.#actor?.stop();
    }
  }

  get #outcome(): Outcome | undefined {
    return this.#actor?.getSnapshot().output;
  }

  #start(input: object): void {
    const onEvent = (event: RunEvent) => {
      this.#monitor.hear(event);
      this.#real.hear(event);
    };
    const { context } = this.#scripted;
    this.#actor = createActor(this.#logic, { input: { ...input, clock: this.#clock, context, onEvent } });
    this.#actor.subscribe({ error: this.#noteFault });
    this.#actor.start();
  }

  readonly #noteFault = (fault: unknown) => {
    this.#fault ??= fault;
  };

  #call(replaced: TeamFunction, args: FakeCallArgs): Promise<unknown> {
    if (replaced.name !== 'execute' && this.#scripted.real.includes(replaced.name)) {
      const call = this.#real.call(replaced, args);
      const ended: Promise<unknown> = call.catch(() => {}).then(() => this.#realCalls.delete(ended));
      this.#realCalls.add(ended);
      return call;
    }
    const key = keyOf(args);
    const history = this.#histories.get(key) ?? { sent: [], asked: [] };
    this.#histories.set(key, history);
    const call = new FakeCall(replaced, args, history);
    this.#calls.push(call);
    this.#monitor.noteCall(call);
    return call.result;
  }

  async #move({ mover, act, detail, race }: Choice): Promise<void> {
    const free = this.#calls.filter((call) => call.canMove);
    if (mover % WORLD_ODDS === WORLD_ODDS - 1 || free.length === 0) {
      this.#monitor.disturb();
      await this.#moveWorld(act, detail);
    } else {
      const call = pick(free, Math.floor(mover / WORLD_ODDS));
      const send = (signal: Signal) => call.send(this.#monitor.expect(signal, call));
      const did = pick(callMoves[call.replaced.name], act)({ call, scripted: this.#scripted, detail, send });
      this.steps.push(`${call.label} ${did}`);
      if (!did.startsWith('sends')) this.#monitor.disturb();
    }
    if (race === 0) return this.#rest();
    this.steps.push(`${this.steps.pop()}, and ${race - 1} microtasks later`);
    for (let tick = 1; tick < race; tick++) await undefined;
  }

  async #moveWorld(act: number, detail: number): Promise<void> {
    const tell = (text: string, event: { type: string; [field: string]: unknown }) => {
      this.steps.push(text);
      this.#actor?.send(
        event.type.startsWith('signal.') ? this.#monitor.expect(event as unknown as Signal) : event,
      );
    };
    const wait = () => this.#pass(pick([1000, 1000, 11 * MINUTE, 31 * MINUTE], detail));
    const answer = () => (this.#answer(detail) ? undefined : this.#pass(1000));
    const crash = () => this.#resume('the process dies, and the run is resumed');
    const to = pick([...this.#scripted.team.specialists.keys(), 'all'], detail);
    const reason = pick(REASONS, detail);
    const breakStore = () => {
      this.steps.push('the store goes down');
      this.#storeIsDown = true;
    };
    const moves = [
      ...[answer, answer, answer, wait, wait, crash, crash, crash, breakStore],
      () => tell(`the app sends attention to ${to}`, { type: 'signal.attention', to }),
      () => tell(`the app escalates (${reason})`, { type: 'signal.escalation', reason }),
      () => tell('the user steers', { type: 'run.steer', text: 'A scripted correction.' }),
      () => tell('the caller cancels', { type: 'run.cancel' }),
    ];
    await pick(moves, act)();
  }

  #pass(ms: number): Promise<void> {
    this.steps.push(`${ms / 1000} s pass`);
    return this.#clock.advance(ms);
  }

  #answer(detail: number): boolean {
    const { questions } = selectRun((this.#actor as Actor<AnyStateMachine>).getSnapshot());
    if (questions.length === 0) return false;
    const [{ id }, answer] = [pick(questions, detail >> 2), detail % 4 !== 3];
    this.steps.push(`a person answers ${id} with ${answer}`);
    this.#actor?.send({ type: 'question.answer', id, answer });
    return true;
  }

  async #resume(step: string): Promise<void> {
    this.steps.push(step);
    this.#actor?.stop();
    this.#storeIsDown = false;
    this.#monitor.crash(await this.#store.journal.readEvents(RUN));
    this.#start({ resume: RUN.runId });
    await this.#rest();
  }

  async #rest(): Promise<void> {
    await settle();
    while (this.#realCalls.size > 0) await Promise.all(this.#realCalls).then(settle);
    if (this.#fault) throw this.#fault;
    if (this.#storeIsDown && this.#outcome?.reason?.code === 'store-failed')
      return this.#resume('the store is back, and the run is resumed');
    this.#calls = this.#calls.filter((call) => call.isOpen);
    this.#monitor.checkRest(this.#calls);
  }

  /** From here on everything goes well, so the run must end. */
  async #finish(): Promise<Outcome> {
    this.steps.push('from here on, everything goes well');
    for (let moves = 0, waits = 0; moves < MAX_CLOSING_MOVES && waits < 2; moves++) {
      if (this.#outcome) return this.#outcome;
      const told = this.steps.length;
      const free = this.#calls.filter((call) => call.canMove);
      for (const call of free)
        callMoves[call.replaced.name][0]?.({ call, scripted: this.#scripted, detail: 0, send: () => {} });
      waits = free.length > 0 || this.#answer(0) ? 0 : waits + 1;
      if (waits > 0) await this.#clock.advance(MINUTE / 2);
      this.steps.length = told;
      await this.#rest();
    }
    if (this.#outcome) return this.#outcome;
    throw new SignalboxError('invariant-broken', 'Every run ends: this one did not.');
  }
}
