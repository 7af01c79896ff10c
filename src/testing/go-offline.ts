import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { Socket } from 'node:net';
import { SignalboxError } from '../values/error.js';

/**
 * Until `end`, whatever tries to reach a server or start a program throws, so that no model is paid by surprise.
 * It guards against an accident, and is no sandbox. `write` is for connections that were open already.
 */
export function goOffline(): { refuse(): never; wasTried(): boolean; end(): void } {
  let tried = false;
  const refuse = () => {
    tried = true;
    throw new SignalboxError('offline', 'signalbox check is offline.', { retryable: false });
  };
  const { write } = Socket.prototype;
  function writeLocally(this: Socket, ...args: Parameters<typeof write>) {
    return this.remoteAddress === undefined ? write.apply(this, args) : refuse();
  }
  const doors: [object, string, unknown][] = [
    [globalThis, 'fetch', async () => refuse()],
    [Socket.prototype, 'connect', refuse],
    [Socket.prototype, 'write', writeLocally],
    [childProcess.ChildProcess.prototype, 'spawn', refuse],
    [childProcess, 'spawnSync', refuse],
    [childProcess, 'execSync', refuse],
    [childProcess, 'execFileSync', refuse],
  ];
  const restores = doors.map(([owner, name, lock]) => {
    const original: unknown = Reflect.get(owner, name);
    Reflect.set(owner, name, lock);
    return () => Reflect.set(owner, name, original);
  });
  syncBuiltinESMExports();
  return {
    refuse,
    wasTried: () => tried,
    end() {
      for (const restore of restores) restore();
      syncBuiltinESMExports();
    },
  };
}
