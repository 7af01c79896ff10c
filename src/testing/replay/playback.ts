import type { FromCall } from '../../runtime/core/commands.js';
import { isSamePath } from './read-recorded.js';

/** Something that a stand-in or the app does next, and its place in the recorded journal. */
interface Move {
  position: number;
  make(): unknown;
}

/** A real function in progress. */
export interface RealCall {
  path: string[];
  say(message: FromCall): void;
  /** Where its recorded call ended. */
  end: number;
  /** Nothing waits for it any longer. */
  leave(): void;
}

/**
 * Lets recorded things happen in their recorded order. A real function takes as long as it takes, so whatever came
 * after its recorded end waits for it, and whatever came before goes on beside it.
 */
export class Playback {
  /** The furthest place in the journal that the replay has reached. */
  #position = 0;
  readonly #moves = new Set<Move>();
  readonly #realCalls = new Set<RealCall>();
  #wake = (): void => {};

  add(position: number, make: () => unknown): Move {
    const move = { position, make };
    this.#moves.add(move);
    this.notify();
    return move;
  }

  /** At `Infinity`, it resolves once nothing else can happen. */
  waitFor(position: number, abortSignal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      abortSignal.throwIfAborted();
      const leave = () => {
        this.#moves.delete(move);
        reject(abortSignal.reason);
      };
      const move = this.add(position, () => {
        abortSignal.removeEventListener('abort', leave);
        resolve();
      });
      abortSignal.addEventListener('abort', leave);
    });
  }

  /** `ends` are those of the recorded calls of this function. */
  startReal(started: Pick<RealCall, 'path' | 'say'>, ends: number[]): RealCall {
    const call: RealCall = {
      ...started,
      end: ends.find((end) => end > this.#position) ?? Infinity,
      leave: () => {
        this.#realCalls.delete(call);
        this.#reach(call.end);
      },
    };
    this.#realCalls.add(call);
    return call;
  }

  realCallAt(path: string[]): RealCall | undefined {
    return [...this.#realCalls].find((call) => isSamePath(call.path, path));
  }

  /** Makes the earliest move, unless a real call holds it back. One that waits for a person holds nothing back. */
  async makeMove(isAsking: (path: string[]) => boolean): Promise<boolean> {
    const [move] = [...this.#moves].sort((a, b) => Math.sign(a.position - b.position) || 0);
    if (!move || [...this.#realCalls].some(({ path, end }) => end <= move.position && !isAsking(path)))
      return false;
    this.#moves.delete(move);
    this.#reach(move.position);
    await move.make();
    return true;
  }

  /** Resolves at the next `notify`. */
  changed(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  notify(): void {
    this.#wake();
  }

  #reach(position: number): void {
    if (position < Infinity) this.#position = Math.max(this.#position, position);
    this.notify();
  }
}
