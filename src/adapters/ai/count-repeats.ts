import { fingerprint } from '../../values/json.js';
import type { CallResult } from './conversation.js';

/** Counts the turns in a row that taught the model nothing: it had made each call before, with the same result. */
export class RepeatCounter {
  count = 0;
  readonly #lastOutputs = new Map<string, string>();

  add(results: CallResult[]): void {
    let isRepeat = results.length > 0;
    for (const { call, output } of results) {
      const [key, print] = [fingerprint([call.toolName, call.input]), JSON.stringify(output)];
      isRepeat &&= this.#lastOutputs.get(key) === print;
      this.#lastOutputs.set(key, print);
    }
    this.count = isRepeat ? this.count + 1 : 0;
  }
}
