import { tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { createTeam } from 'xstate-signalbox';
import { modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';

const look = ['look', { order: 1142 }];
const pay = (cents) => ['pay', { cents, currency: null }];

/** The runs in the fixture. `replies` are the model's tool calls, and `answers` were given before it was recorded. */
export const releaseRuns = {
  'after a finished call': { needsApproval: true, replies: [[look], [pay(200)]], answers: [] },
  'beside a call that needs no approval': { needsApproval: true, replies: [[look, pay(200)]], answers: [] },
  'with a function': {
    needsApproval: ({ cents }) => cents > 100,
    replies: [[pay(50)], [pay(60), pay(200)]],
    answers: [],
  },
  'with one of two answers given': { needsApproval: true, replies: [[pay(200), pay(300)]], answers: [true] },
  'after a yes, a no and an invalid call': {
    needsApproval: true,
    replies: [[pay(10)], [pay(20)], [pay(0.5)], [pay(200)]],
    answers: [true, false],
  },
};

const digest = {
  problemStatement: 'A gateway retry captured order 1142 a second time on 3 May.',
  acceptanceCriteria: ['Exactly one capture remains on the ledger'],
  recalledContext: '',
  decisions: ['Refund to the original card'],
  handoff: { to: 'clerk', deliverable: 'A confirmation for the customer' },
};

/** A team for one of those runs. `log` lists each model call and tool call that really happens. */
export function releaseDesk(store, { replies, needsApproval, cents = z.int() }) {
  const log = [];
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const turn = prompt.filter(({ role }) => role === 'tool').length;
      log.push(`model ${turn + 1}`);
      const content = replies[turn]?.map(([toolName, input], index) => ({
        type: 'tool-call',
        toolCallId: `call_${turn}_${index}`,
        toolName,
        input: JSON.stringify(input),
      }));
      return {
        content: content ?? [{ type: 'text', text: 'Settled.' }],
        finishReason: { unified: 'stop', raw: 'stop' },
        usage: { inputTokens: { total: 9 }, outputTokens: { total: 1 } },
        warnings: [],
      };
    },
  });
  const logged = (line) => log.push(line) && line;
  const tools = {
    look: tool({
      inputSchema: z.object({ order: z.int() }),
      execute: ({ order }) => logged(`look ${order}`),
    }),
    pay: tool({
      inputSchema: z.object({ cents, currency: z.string().default('EUR') }),
      needsApproval,
      execute: (input) => logged(`pay ${input.cents} ${input.currency}`),
    }),
  };
  const team = createTeam({
    name: 'desk',
    store,
    specialists: { clerk: modelSpecialist({ model, description: 'Corrects charges', tools }) },
    coordinator: { digest: () => ({ delegate: [digest] }) },
  });
  return { team, model, log };
}
