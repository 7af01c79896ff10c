// The team whose runs are the fixtures of format 2. It stands for a user's program, so it uses only the public API.
import { simulateStreamingMiddleware, tool, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { createTeam, exportRun, listRuns, readTrace, specialist } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist, withEmbeddings } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { topicModel } from '../adapters/ai/topic-model.js';

export const scope = 'acme';
export const ticketOf = (order: number) => `I see a double charge on order ${order}`;
export const answerOf = (order: number, channel = 'email') =>
  `Refunded order ${order}, and sent by ${channel}`;

export const noticeBy = (channel: string) => ({
  problemStatement: `The customer must hear via ${channel} what the payments team did about the second capture.`,
  acceptanceCriteria: ['The notice quotes the result of the refund'],
  recalledContext: '',
  decisions: [],
  handoff: { to: 'notice', deliverable: 'A notice to the customer', inputs: ['billing'] },
});

const refundOf = (order: number) => ({
  problemStatement: `The gateway captured the card twice for order ${order}, so the second capture must be returned.`,
  acceptanceCriteria: ['Exactly one capture remains in the ledger'],
  recalledContext: '',
  decisions: ['Shipping fees are out of scope'],
  handoff: { to: 'billing', deliverable: 'A confirmation of the refund' },
});

/** Orders are numbered as they come up, so the highest in a prompt is the one that is meant. */
const orderIn = (text: string) => Math.max(...[...text.matchAll(/order (\d+)/g)].map(([, id]) => Number(id)));

function modelOf(reply) {
  const model = new MockLanguageModelV3({
    async doGenerate(call) {
      const part = reply(call, JSON.stringify(call.prompt));
      return {
        content: [typeof part === 'string' ? { type: 'text', text: part } : part],
        finishReason: { unified: typeof part === 'string' ? 'stop' : 'tool-calls', raw: 'stop' },
        usage: { inputTokens: { total: 10 }, outputTokens: { total: 1 } },
        warnings: [],
      };
    },
  });
  return wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() });
}

/** `log` hears of each model call, tool call and step that really runs. */
export function deskTeam(store, log = (_work: string) => {}, embeddings = topicModel()) {
  const logged = (work: string, result) => {
    log(work);
    return result;
  };
  const coordinator = modelOf(({ responseFormat }, text) =>
    responseFormat?.type === 'json'
      ? logged('plan', JSON.stringify({ delegate: [refundOf(orderIn(text)), noticeBy('email')] }))
      : logged('synthesize', text.match(/Refunded order \d+, and sent by \w+/g).at(-1)),
  );
  const clerk = modelOf(({ prompt }, text) => {
    const order = orderIn(text);
    const toolName = ['lookup', 'refund'][prompt.filter(({ role }) => role === 'assistant').length];
    const call = { type: 'tool-call', toolCallId: toolName, toolName, input: JSON.stringify({ order }) };
    return logged(`model: ${toolName ?? 'report'}`, toolName ? call : `Refunded order ${order}`);
  });
  const inputSchema = z.object({ order: z.int() });
  return createTeam({
    name: 'desk',
    store: store && withEmbeddings(store, { model: embeddings }),
    coordinator: modelCoordinator({ model: coordinator }),
    specialists: {
      billing: modelSpecialist({
        model: clerk,
        description: 'Corrects charges',
        tools: {
          lookup: tool({ inputSchema, execute: ({ order }) => logged(`lookup ${order}`, { captures: 2 }) }),
          refund: tool({
            inputSchema,
            needsApproval: true,
            execute: ({ order }) => logged(`refund ${order}`, { cents: 4900 }),
          }),
        },
      }),
      notice: specialist({
        description: 'Tells the customer',
        execute({ digest, inputs, step }) {
          const [, channel] = /via (\w+)/.exec(digest.problemStatement);
          const text = `${inputs.billing}, and sent by ${channel}`;
          return step('send', () => logged(`send ${channel}`, text), { input: channel });
        },
      }),
    },
  });
}

/** What a program can read from a store of this team's runs, by run id. */
export async function readDeskStore(store) {
  const runs = {};
  for (const summary of (await listRuns(store, { scope })).runs) {
    const { runId } = summary;
    runs[runId] = {
      // Whether a run is stalled depends on the clock.
      summary: { ...summary, stalled: undefined },
      trace: await readTrace(store, runId, { scope }),
      recording: await exportRun(store, runId, { scope }),
    };
  }
  return JSON.parse(JSON.stringify(runs));
}
