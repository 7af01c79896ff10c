import type { RoutedSignal } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import type { Inbox } from '../functions.js';
import { type CallSession, handled } from './session.js';

export function createInbox(session: CallSession): Inbox {
  return {
    read: () => session.takeSignals(),
    wait: (timeoutMs) => handled(waitForSignals(session, timeoutMs)),
  };
}

async function waitForSignals(session: CallSession, timeoutMs: number): Promise<RoutedSignal[]> {
  if (!(timeoutMs >= 0))
    throw new SignalboxError('invalid-options', 'inbox.wait(timeoutMs) needs a time, 0 or more.');
  session.throwIfEnded();
  const unread = session.takeSignals();
  if (unread.length > 0) return unread;

  return new Promise((resolve, reject) => {
    const wake = () => {
      for (const undo of undoes) undo();
      resolve(session.takeSignals());
    };
    const cancelTimer = session.environment.clock.setTimer(timeoutMs, wake);
    // An abort rejects, because resolving with no signals would make a waiting loop spin forever.
    const giveUp = () => {
      cancelTimer();
      reject(session.endReason);
    };
    const undoes = [cancelTimer, session.onEnd(giveUp), session.onSignal(wake)];
  });
}
