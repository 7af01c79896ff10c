import { type Actor, type AnyStateMachine, createActor } from 'xstate';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { selectRun } from '../../machines/select-run.js';
import { moveToward, type Route } from '../../routes/route.js';
import type { Budget } from '../../machines/budget.js';
import type { Store } from '../../runtime/store/store.js';
import { createTeamLogic } from '../../runtime/team-logic.js';
import type { Signal } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import { manualClock } from '../manual-clock.js';
import { callReal } from '../script/call-real.js';
import { type Role, recastTeam } from '../script/recast-team.js';
import type { Rehearsal } from '../script/rehearsal.js';
import { settle } from '../settle.js';
import { type Habits, keyOf, Puppet, type PuppetArgs } from './puppet.js';
import { pick, puppetActs, REASONS } from './puppet-acts.js';
import { Witness } from './witness.js';

/** One random move. Each number is read modulo the choices at hand, so every list of moves is a valid run. */
export interface Choice {
  /** One in `WORLD_ODDS` is the world's move, and the rest are an open function's. */
  mover: number;
  act: number;
  detail: number;
  /** 0 lets the run come to rest. Otherwise the next move races this one, `haste - 1` microtasks later. */
  haste: number;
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

/** One random run of a team on the whole runtime, with every scripted function a puppet. */
export class RandomRun {
  /** What happened, in words. */
  readonly steps: string[] = [];
  readonly #rehearsal: Rehearsal;
  readonly #scenario: Scenario;
  readonly #logic: AnyStateMachine;
  readonly #store: Store;
  readonly #witness: Witness;
  readonly #clock = manualClock();
  readonly #habits = new Map<string, Habits>();
  readonly #realCalls = new Set<Promise<unknown>>();
  #puppets: Puppet[] = [];
  #actor: Actor<AnyStateMachine> | undefined;
  #fault: unknown;
  #storeIsDown = false;

  constructor(rehearsal: Rehearsal, scenario: Scenario, chart?: AnyStateMachine) {
    const team = recastTeam(rehearsal.team, (role) => (args: PuppetArgs) => this.#call(role, args));
    const { journal } = team.store;
    const append = journal.append.bind(journal);
    journal.append = (...batch) =>
      this.#storeIsDown ? Promise.reject(new Error('The disk is full.')) : append(...batch);
    this.#rehearsal = rehearsal;
    this.#scenario = scenario;
    this.#store = team.store;
    this.#witness = new Witness(scenario.concurrency);
    this.#logic = createTeamLogic({ ...team, concurrency: scenario.concurrency }, chart);
  }

  /** Makes the scenario's moves, lets the run end, and throws if it broke a promise. */
  async play(): Promise<Outcome> {
    const { choices, budget, concurrency } = this.#scenario;
    const maxRoute = moveToward(
      this.#scenario.maxRoute,
      'fast',
      this.#rehearsal.team.config.maxRoute ?? 'deep',
    );
    const route = moveToward(this.#scenario.route, 'fast', maxRoute);
    this.steps.push(`the run starts with ${JSON.stringify({ route, maxRoute, concurrency, budget })}`);
    this.#start({ task: this.#rehearsal.task, runId: RUN.runId, route, maxRoute, budget });
    try {
      await this.#rest();
      for (const choice of choices) {
        if (this.#outcome) break;
        await this.#move(choice);
      }
      await this.#rest();
      const outcome = await this.#finish();
      this.#witness.checkEnd(await this.#store.journal.readEvents(RUN), outcome, this.#clock.pending);
      return outcome;
    } finally {
      this.#actor?.stop();
    }
  }

  get #outcome(): Outcome | undefined {
    return this.#actor?.getSnapshot().output;
  }

  #start(input: object): void {
    const onEvent = (event: RunEvent) => this.#witness.hear(event);
    const { context } = this.#rehearsal;
    this.#actor = createActor(this.#logic, { input: { ...input, clock: this.#clock, context, onEvent } });
    this.#actor.subscribe({ error: this.#noteFault });
    this.#actor.start();
  }

  readonly #noteFault = (fault: unknown) => {
    this.#fault ??= fault;
  };

  #call(role: Role, args: PuppetArgs): Promise<unknown> {
    if (role.name !== 'execute' && this.#rehearsal.real.includes(role.name)) {
      const call = callReal(role.name, role.original, args, this.#noteFault);
      const ended: Promise<unknown> = call.catch(() => {}).then(() => this.#realCalls.delete(ended));
      this.#realCalls.add(ended);
      return call;
    }
    const key = keyOf(args);
    const habits = this.#habits.get(key) ?? { sent: [], asked: [] };
    this.#habits.set(key, habits);
    const puppet = new Puppet(role, args, habits);
    this.#puppets.push(puppet);
    this.#witness.meet(puppet);
    return puppet.result;
  }

  async #move({ mover, act, detail, haste }: Choice): Promise<void> {
    const free = this.#puppets.filter((puppet) => puppet.canMove);
    if (mover % WORLD_ODDS === WORLD_ODDS - 1 || free.length === 0) {
      this.#witness.disturb();
      await this.#moveWorld(act, detail);
    } else {
      const puppet = pick(free, Math.floor(mover / WORLD_ODDS));
      const send = (signal: Signal) => puppet.send(this.#witness.expect(signal, puppet));
      const did = pick(
        puppetActs[puppet.role.name],
        act,
      )({ puppet, rehearsal: this.#rehearsal, detail, send });
      this.steps.push(`${puppet.label} ${did}`);
      if (!did.startsWith('sends')) this.#witness.disturb();
    }
    if (haste === 0) return this.#rest();
    this.steps.push(`${this.steps.pop()}, and ${haste - 1} microtasks later`);
    for (let tick = 1; tick < haste; tick++) await undefined;
  }

  async #moveWorld(act: number, detail: number): Promise<void> {
    const tell = (text: string, event: { type: string; [field: string]: unknown }) => {
      this.steps.push(text);
      this.#actor?.send(
        event.type.startsWith('signal.') ? this.#witness.expect(event as unknown as Signal) : event,
      );
    };
    const wait = () => this.#pass(pick([1000, 1000, 11 * MINUTE, 31 * MINUTE], detail));
    const answer = () => (this.#answer(detail) ? undefined : this.#pass(1000));
    const crash = () => this.#resume('the process dies, and the run is resumed');
    const to = pick([...this.#rehearsal.team.specialists.keys(), 'all'], detail);
    const reason = pick(REASONS, detail);
    const breakStore = () => {
      this.steps.push('the store goes down');
      this.#storeIsDown = true;
    };
    const moves = [
      ...[answer, answer, answer, wait, wait, crash, crash, crash, breakStore],
      () => tell(`the app sends attention to ${to}`, { type: 'signal.attention', to }),
      () => tell(`the app escalates (${reason})`, { type: 'signal.escalation', reason }),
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
    this.#witness.crash(await this.#store.journal.readEvents(RUN));
    this.#start({ resume: RUN.runId });
    await this.#rest();
  }

  async #rest(): Promise<void> {
    await settle();
    while (this.#realCalls.size > 0) await Promise.all(this.#realCalls).then(settle);
    if (this.#fault) throw this.#fault;
    if (this.#storeIsDown && this.#outcome?.reason?.code === 'store-failed')
      return this.#resume('the store is back, and the run is resumed');
    this.#puppets = this.#puppets.filter((puppet) => puppet.isOpen);
    this.#witness.checkRest(this.#puppets);
  }

  /** From here on everything goes well, so the run must end. */
  async #finish(): Promise<Outcome> {
    this.steps.push('from here on, everything goes well');
    for (let moves = 0, waits = 0; moves < MAX_CLOSING_MOVES && waits < 2; moves++) {
      if (this.#outcome) return this.#outcome;
      const told = this.steps.length;
      const free = this.#puppets.filter((puppet) => puppet.canMove);
      for (const puppet of free)
        puppetActs[puppet.role.name][0]?.({ puppet, rehearsal: this.#rehearsal, detail: 0, send: () => {} });
      waits = free.length > 0 || this.#answer(0) ? 0 : waits + 1;
      if (waits > 0) await this.#clock.advance(MINUTE / 2);
      this.steps.length = told;
      await this.#rest();
    }
    if (this.#outcome) return this.#outcome;
    throw new SignalboxError('invariant-broken', 'Every run ends: this one did not.');
  }
}
