import { SignalboxError } from '../../values/error.js';
import { pastSizeLimit, sizeLimits } from '../../values/limits.js';
import type { Write } from '../functions.js';
import type { CallSession } from './session.js';

/** Text is gathered for this long, so that a stream of tokens becomes a few stored events a second. */
const GATHER_MS = 200;

/** Makes a function's `write`. The first piece goes out at once. `flush` sends what is left when the function returns. */
export function createWriter(session: CallSession, isShown: boolean): { write: Write; flush(): void } {
  let unsent = '';
  let length = 0;
  let cancelTimer: (() => void) | undefined;
  session.onEnd(() => cancelTimer?.());

  /** Half of a surrogate pair is no valid text, so it waits for its other half. */
  const send = () => {
    const text = unsent.replace(/[\ud800-\udbff]$/, '');
    unsent = unsent.slice(text.length);
    if (text) session.say({ type: 'write', text });
    return text !== '';
  };
  const sendAndWait = () => {
    cancelTimer =
      send() && !session.hasEnded ? session.environment.clock.setTimer(GATHER_MS, sendAndWait) : undefined;
  };

  const write = (text: string) => {
    if (typeof text !== 'string') throw new SignalboxError('invalid-output', 'write() takes a string.');
    length += text.length;
    if (length > sizeLimits.output) throw pastSizeLimit('The text given to write()', 'output');
    if (!isShown) return;
    unsent += text;
    if (!cancelTimer) sendAndWait();
  };
  const reset = () => {
    [unsent, length] = ['', 0];
    if (isShown) session.say({ type: 'unwrite' });
  };
  return { write: Object.assign(write, { reset }), flush: send };
}
