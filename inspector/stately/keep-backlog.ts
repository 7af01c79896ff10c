import type { Message } from './message.js';

/**
 * Keeps messages for a page that opens late. When the backlog is full, its older half is dropped. An actor tree
 * with recent messages keeps each actor's chart and last state, because the page needs them to draw the tree.
 */
export function keepBacklog(capacity = 50_000) {
  let messages: Message[] = [];
  let limit = capacity;

  function trim(): void {
    const recent = messages.slice(-capacity / 2);
    const older = messages.slice(0, -capacity / 2);
    const roots = new Set(recent.map(({ rootId }) => rootId));
    const lastStates = new Map<string, Message>();
    for (const message of older)
      if (message.type === '@xstate.snapshot') lastStates.set(message.sessionId, message);
    const needed = (message: Message) =>
      roots.has(message.rootId) &&
      (message.type === '@xstate.actor' || lastStates.get(message.sessionId) === message);
    messages = [...older.filter(needed), ...recent];
    limit = messages.length + capacity / 2;
  }

  return {
    add(message: Message): void {
      if (messages.push(message) > limit) trim();
    },
    all: (): readonly Message[] => messages,
  };
}
