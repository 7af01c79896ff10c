import { statSync } from 'node:fs';
import { memoryStore } from '../runtime/store/memory-store.js';
import type { Store } from '../runtime/store/store.js';
import { SignalboxError, toReason } from '../values/error.js';
import { type OpenStore, openStore } from './open-store.js';

const LOOK_AGAIN_MS = 500;

/**
 * A store that stays the one at its path, for a command that runs for hours: the first run may create the file later,
 * and a person may remove or replace it. It takes over closing `first`.
 */
export function followStore(first: OpenStore, target: string | undefined): OpenStore {
  const { file, name } = first;
  if (!file) return first;
  const store = { ...first.store };
  let opened: OpenStore | undefined = first;
  let inode = inodeOf(file);
  let looking: Promise<void> | undefined;

  async function look(path: string): Promise<void> {
    const now = inodeOf(path);
    if (now === inode) return;
    const old = opened;
    opened = undefined;
    try {
      if (now !== undefined) opened = await openStore(target);
      Object.assign(store, opened?.store ?? missingStore(name));
      inode = now;
    } catch (error) {
      // The file may be only half copied, so it is tried again at the next look.
      Object.assign(store, unreadableStore(toReason(error, 'store-failed').message));
    }
    // Giving up a lease can fail in a file that has been removed, and then nobody needs that.
    await old?.close().catch(() => {});
  }

  const timer = setInterval(() => {
    looking ??= look(file).finally(() => {
      looking = undefined;
    });
  }, LOOK_AGAIN_MS);
  return {
    store,
    name,
    file,
    async close() {
      clearInterval(timer);
      await looking;
      await opened?.close();
    },
  };
}

function inodeOf(file: string): bigint | undefined {
  try {
    return statSync(file, { bigint: true }).ino;
  } catch {
    return undefined;
  }
}

const failWith = (message: string) => () => Promise.reject(new SignalboxError('store-failed', message));

/** It reads as empty, and refuses a new run, which would be lost with the process. */
function missingStore(name: string): Store {
  const empty = memoryStore();
  const create = failWith(
    `The store ${name} has been removed. Start "signalbox inspect" again to make a new one.`,
  );
  return { ...empty, journal: { ...empty.journal, create } };
}

function unreadableStore(message: string): Store {
  const empty = memoryStore();
  const fail = failWith(message);
  return { ...empty, journal: { ...empty.journal, create: fail, search: fail } };
}
