import type { Result } from '../../machines/outcome.js';
import type { Task } from '../../machines/task.js';
import type { AskOptions } from '../../runtime/functions.js';
import { sampleAnswer } from './sample-output.js';
import { MADE_UP_TICKET } from './scripted-team.js';
import { MADE_UP, noteRead, OTHER_MADE_UP, otherStandIn, standIn, swap } from './stand-in.js';
import { SCRIPTED } from './write-digest.js';

/** The fields of a function's arguments that may be made up. */
export interface Given {
  context: unknown;
  abortSignal: AbortSignal;
  task?: Task;
  results?: Result[];
  output?: unknown;
}

const ask = async (_key: string, { schema }: AskOptions) => swap(sampleAnswer(schema), MADE_UP, standIn);

/** What a real function gets in a scripted run: a stand-in wherever the kit has no data, and a person who agrees. */
export function addStandIns(given: Given): unknown {
  const { context, task, results, output } = given;
  return {
    ...given,
    ask,
    context: context ?? standIn,
    ...(task && { task: taskWithStandIns(task) }),
    ...(results && { results: results.map(resultWithStandIns) }),
    ...(output !== undefined && { output: swap(output, MADE_UP, standIn) }),
  };
}

/** A made-up task has whichever attachment is asked for. */
function taskWithStandIns(task: Task): Task {
  if (task.ticket !== MADE_UP_TICKET && !task.ticket.startsWith(SCRIPTED)) return task;
  const attachments = new Proxy<Task['attachments']>(task.attachments, {
    get(known, key) {
      noteRead();
      return key in known || typeof key === 'symbol' || key === 'toJSON' ? Reflect.get(known, key) : standIn;
    },
    ownKeys(known) {
      noteRead();
      return Reflect.ownKeys(known);
    },
  });
  return { ...task, attachments };
}

/** The id is made up too when the plan was scripted: the user's own digest may choose others. */
function resultWithStandIns(result: Result): Result {
  const copy = swap(swap(result, MADE_UP, standIn), OTHER_MADE_UP, otherStandIn) as Result;
  const madeUp = {
    id: result.digest.problemStatement.startsWith(SCRIPTED),
    output: copy.output === standIn,
  };
  // Getters, since `structuredClone` refuses a proxy.
  for (const key of ['id', 'output'] as const) {
    const value = copy[key];
    const get = () => {
      noteRead(key === 'id' ? 'id' : 'data');
      return value;
    };
    const set = (changed: unknown) => Object.defineProperty(copy, key, { value: changed, writable: true });
    if (madeUp[key]) Object.defineProperty(copy, key, { get, set });
  }
  return copy;
}
