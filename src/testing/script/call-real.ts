import type { PolicyVerdict } from '../../runtime/functions.js';
import { toReason } from '../../values/error.js';
import { toJson } from '../../values/json.js';
import { addStandIns, type Given } from './add-stand-ins.js';
import type { RealFunction } from './scripted-team.js';
import { MADE_UP, madeUpReads, standIn, swap } from './stand-in.js';

const VERDICTS: unknown[] = ['allow', 'deny', 'ask', 'override'];
/** A scripted run's clock stands still, so the runtime's own timeouts would never end a hang. */
const HANG_LIMIT_MS = 120_000;

/** One of the user's functions threw. `read` tells which kind of made-up value it had read before that. */
export class RealFunctionError extends Error {
  readonly functionName: RealFunction;
  readonly read: 'data' | 'id' | undefined;

  constructor(name: RealFunction, read: RealFunctionError['read'], cause: unknown) {
    super(`Your ${name} threw: ${toReason(cause, '').message}`, { cause });
    this.functionName = name;
    this.read = read;
  }
}

/**
 * Calls one of the user's functions in a scripted run. The runtime turns a throw into an outcome, or for a
 * policy into a denial, so `onFault` is told first.
 */
export async function callReal(
  name: RealFunction,
  call: (args: never) => unknown,
  given: Given,
  onFault: (fault: RealFunctionError) => void,
): Promise<unknown> {
  const args = addStandIns(given);
  const readsBefore = madeUpReads();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const hang = new Promise((_resolve, reject) => {
    timer = setTimeout(
      () => reject(new Error(`It did not return in ${HANG_LIMIT_MS / 1000} s.`)),
      HANG_LIMIT_MS,
    );
    given.abortSignal.addEventListener('abort', reject);
  });
  try {
    const returned = swap(await Promise.race([call(args as never), hang]), standIn, MADE_UP);
    if (name === 'synthesize') toJson(returned, 'output', 'output');
    if (name === 'policy' && !VERDICTS.includes((returned as PolicyVerdict | undefined)?.verdict))
      throw new Error(`A policy must return { verdict }, one of ${VERDICTS.join(', ')}.`);
    return returned;
  } catch (cause) {
    const read = (['data', 'id'] as const).find((kind) => madeUpReads()[kind] > readsBefore[kind]);
    if (!given.abortSignal.aborted) onFault(new RealFunctionError(name, read, cause));
    throw cause;
  } finally {
    clearTimeout(timer);
    hang.catch(() => {});
  }
}
