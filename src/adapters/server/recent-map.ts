const MAX_ENTRIES = 10_000;

/** Forgets its oldest entry when it is full, so that a handler's memory does not grow with its age. */
export class RecentMap<Value> extends Map<string, Value> {
  override set(key: string, value: Value): this {
    super.set(key, value);
    const [oldest = ''] = this.keys();
    if (this.size > MAX_ENTRIES) this.delete(oldest);
    return this;
  }
}
