import type { Digest } from '../../digest/digest.js';
import type { Draft, Effect, Effects, PassedPlan } from '../../machines/effects.js';

type Stage = 'gated' | 'cleared' | 'stored';

/**
 * No delegation without a digest, whatever a machine's guards or context say. It follows each plan through
 * the recorded results of effects only. It compares plans by object identity, which a forged event cannot match.
 */
export class Interlock {
  readonly #stages = new Map<PassedPlan | undefined, Stage>();
  readonly #dispatched = new Map<Digest, string | undefined>();

  record(effect: Effect, value: unknown): void {
    if (effect.name === 'digest') {
      const draft = value as Draft;
      if (draft.kind === 'plan') this.#stages.set(draft.plan, draft.needsPolicy ? 'gated' : 'cleared');
    } else if (effect.name === 'screen') {
      const denied = (value as Effects['screen']['value']).rejections.length > 0;
      if (!denied) this.#stages.set(effect.args.plan, 'cleared');
    } else if (effect.name === 'store') {
      this.#stages.set(effect.args.plan, 'stored');
    } else if (effect.name === 'dispatch') {
      this.#stages.delete(effect.args.plan);
      for (const { digest } of effect.args.plan?.digests ?? []) this.#dispatched.set(digest, undefined);
    }
  }

  /** A fork's plans passed the gate before it started, and its first entry records them. */
  recordGated(plan: PassedPlan): void {
    this.#stages.set(plan, 'gated');
  }

  /** Whether an effect may start. A digest serves the first delegation that presents it, and no other. */
  admit(effect: Effect, key: string): boolean {
    switch (effect.name) {
      case 'screen':
        return this.#stages.has(effect.args.plan);
      case 'store':
        return this.#stages.get(effect.args.plan) === 'cleared';
      case 'dispatch':
        return this.#stages.get(effect.args.plan) === 'stored';
      case 'execute':
      case 'enter': {
        const { digest } = effect.args;
        if (!this.#dispatched.has(digest) || (this.#dispatched.get(digest) ?? key) !== key) return false;
        this.#dispatched.set(digest, key);
        return true;
      }
      default:
        return true;
    }
  }
}
