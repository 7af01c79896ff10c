import { createParser } from 'eventsource-parser';
import { expect } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { createHandler } from 'xstate-signalbox/server';
import { brief, teamOf, untilAborted } from '../../teams.js';

/** Every inner value of the shop has this in it, and no reply without `inspect` may. */
export const INNER = 'INNER';
export const ORIGIN = 'http://127.0.0.1';

/**
 * A team whose ticket says what it does: "refund" asks for an approval, "which" asks a question, "hold" works until
 * it is stopped, "break" throws, and "slowly" stops in the middle of its answer until `goOn` is called.
 */
export function openShop({ store = memoryStore(), ...options } = {}) {
  const { promise: mayGoOn, resolve: goOn } = deferred();
  const shop = { tasks: [], refunds: 0, goOn, store };
  const wordsOf = (task) => task.corrections.at(-1) ?? task.ticket;
  async function clerk(args) {
    const { digest, ask, step, send, progress } = args;
    const wants = (word) => digest.problemStatement.includes(`order_${word}`);
    progress(`${INNER} progress`);
    send({ type: 'signal.confidence', level: 'high', summary: `${INNER} signal` });
    await step('look', () => `${INNER} action`);
    if (wants('break')) throw new Error(`${INNER} error`);
    if (wants('hold')) await untilAborted(args);
    if (wants('which')) await ask('which', { text: 'Which order?', schema: onlyText });
    if (wants('refund')) {
      const data = { tool: 'refund', input: { cents: 4200 } };
      if ((await ask('refund', { kind: 'approval', text: 'Refund it?', data })) === true) shop.refunds++;
    }
    return `${INNER} result`;
  }
  shop.team = teamOf(
    { clerk: { execute: clerk, maxRetries: 0 } },
    {
      store,
      digest({ task }) {
        shop.tasks.push(task);
        const word = /refund|which|hold|break/.exec(wordsOf(task))?.[0];
        return { delegate: [brief('clerk', { angle: `${INNER} digest for order_${word}.` })] };
      },
      async synthesize({ task, write, abortSignal }) {
        write('About ');
        if (wordsOf(task).includes('slowly')) await Promise.race([mayGoOn, untilAborted({ abortSignal })]);
        write(wordsOf(task));
        return `About ${wordsOf(task)}`;
      },
      ...options,
    },
  );
  return shop;
}

const onlyText = {
  '~standard': {
    version: 1,
    vendor: 'test',
    validate: (value) =>
      typeof value === 'string' ? { value } : { issues: [{ message: 'it must be text' }] },
  },
};

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 10 });

export function deferred() {
  let resolve;
  const promise = new Promise((given) => (resolve = given));
  return { promise, resolve };
}

/** The header `user` names the scope, and `role` may be `manager` or `inspector`. */
export function authorize({ headers }) {
  const [scope, role] = [headers.get('user'), headers.get('role')];
  return (
    scope && { scope, inspect: role === 'inspector', ...(role === 'manager' && { mayAnswer: () => true }) }
  );
}

export function serve(team, options = {}) {
  const handle = createHandler(team, { authorize, ...options });
  const fetch = (url, init) => handle(new Request(new URL(url, ORIGIN), init));
  const as = (user, role = '') => {
    const get = (path, headers) => fetch(path, { headers: { user, role, ...headers } });
    const post = (path, body, headers) =>
      fetch(path, {
        method: 'POST',
        headers: { user, role, 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
    const start = async (task, fields) => (await (await post('/runs', { task, ...fields })).json()).runId;
    const events = async (runId, headers) =>
      parseEvents(await (await get(`/runs/${runId}/events`, headers)).text());
    return { get, post, start, events, json: async (path) => (await get(path)).json() };
  };
  return { handle, fetch, as };
}

export function parseEvents(text) {
  const events = [];
  createParser({ onEvent: ({ data }) => data !== '[DONE]' && events.push(JSON.parse(data)) }).feed(text);
  return events;
}

/** Such as `404 run-not-found`. */
export async function refusalOf(responding) {
  const response = await responding;
  const { code, message } = await response.json();
  return message ? `${response.status} ${code}` : `${response.status} with no message`;
}
