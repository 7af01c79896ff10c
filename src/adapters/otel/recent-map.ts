const MAX_ENTRIES = 10_000;

/** A map of bounded size. Each `set` drops the entries that were last set more than `maxAgeMs` ago. */
export class RecentMap<Value> {
  /** The one that was set longest ago comes first. */
  readonly #entries = new Map<string, { value: Value; setAt: number }>();
  readonly #maxAgeMs: number;
  readonly #onDrop: ((value: Value, setAt: number) => void) | undefined;

  constructor(maxAgeMs = Number.POSITIVE_INFINITY, onDrop?: (value: Value, setAt: number) => void) {
    this.#maxAgeMs = maxAgeMs;
    this.#onDrop = onDrop;
  }

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  set(key: string, value: Value): void {
    const now = Date.now();
    this.#entries.delete(key);
    for (const [oldest, { setAt }] of this.#entries) {
      if (this.#entries.size < MAX_ENTRIES && now - setAt < this.#maxAgeMs) break;
      this.drop(oldest);
    }
    this.#entries.set(key, { value, setAt: now });
  }

  /** Removes an entry without calling `onDrop`. */
  take(key: string): Value | undefined {
    const value = this.get(key);
    this.#entries.delete(key);
    return value;
  }

  drop(key: string): void {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    if (entry) this.#onDrop?.(entry.value, entry.setAt);
  }
}
