import type { RoutedSignal } from './signal.js';

/** Unread signals. A new signal replaces an unread one with the same sender, type and topic. */
export class Mailbox {
  readonly #unread = new Map<string, RoutedSignal>();

  add(signal: RoutedSignal): void {
    const topic = signal.type === 'signal.confidence' ? '' : signal.topic;
    const slot = topic === undefined ? signal.id : `${signal.from}\n${signal.type}\n${topic}`;
    this.#unread.delete(slot);
    this.#unread.set(slot, signal);
  }

  peek(): RoutedSignal[] {
    return [...this.#unread.values()];
  }

  take(): RoutedSignal[] {
    const signals = this.peek();
    this.#unread.clear();
    return signals;
  }
}
