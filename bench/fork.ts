/**
 * The model calls that a fork of one digest makes in a team of 16, beside LangGraph's fork of the same edit:
 * `npm ci && npm run fork` in this folder. It fails if an output is wrong, or if Signalbox redoes unaffected work.
 */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { Annotation, END, MemorySaver, Send, START, StateGraph } from '@langchain/langgraph';
import { InMemoryCache } from '@langchain/langgraph-checkpoint';
import { Output, streamText } from 'ai';
import { createTeam, type Digest } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { mockModel } from './mock-model.js';

type Model = ReturnType<typeof mockModel>;
/** Runs the team once, and gives the function that forks that run. Both give their run's output. */
type Contender = (model: Model) => Promise<{ output: unknown; fork(edited: Digest): Promise<unknown> }>;

const TICKET = 'Can release 4.2 ship today?';
const names = Array.from({ length: 16 }, (_, index) => `s${index + 1}`);
/** Two chains: s1, s2, s3 and s4, s5. The other eleven read nobody's output. */
const INPUTS: Record<string, string[]> = { s2: ['s1'], s3: ['s2'], s5: ['s4'] };
const EDITS = [
  { name: 's16', title: 'a digest that nobody reads', affected: 1 },
  { name: 's1', title: 'the first of a chain of 3', affected: 3 },
];

const digestOf = (to: string, table: string): Digest => ({
  problemStatement: `Migration 0042 drops a column of table_${table}, and the billing exports may still read it.`,
  acceptanceCriteria: ['Names each query that reads the column, with its file'],
  recalledContext: '',
  decisions: ['Staging data is out of scope'],
  handoff: { to, deliverable: 'A list of readers of the column', inputs: INPUTS[to] ?? [] },
});
const plan = names.map((name) => digestOf(name, name));
const withEdit = (digests: Digest[], edited: Digest) =>
  digests.map((digest) => (digest.handoff.to === edited.handoff.to ? edited : digest));

/** A finding depends on the digest and on every input, so stale work shows in the output. */
const findingOf = (table: string, inputs: string[]) =>
  `finding_${createHash('sha256')
    .update([table, ...inputs].join())
    .digest('hex')
    .slice(0, 8)}`;
const tableIn = (text: string) => /table_\w+/.exec(text)?.[0] ?? '';
const summarize = (findings: string[]) => findings.toSorted().join(' ');

function reply(prompt: string, wantsJson: boolean): string {
  if (wantsJson) return JSON.stringify({ route: 'deep', delegate: plan });
  const findings = prompt.match(/finding_[\da-f]{8}/g) ?? [];
  return prompt.includes(TICKET) ? summarize(findings) : findingOf(tableIn(prompt), findings);
}

/** The right output, worked out with no framework. */
function expectedOutput(digests: Digest[]): string {
  const findings: Record<string, string> = {};
  for (const { problemStatement, handoff } of digests) {
    const inputs = (handoff.inputs ?? []).map((name) => findings[name] as string);
    findings[handoff.to] = findingOf(tableIn(problemStatement), inputs);
  }
  return summarize(Object.values(findings));
}

const signalbox: Contender = async (model) => {
  const member = modelSpecialist({ model, description: 'Reads migrations' });
  const team = createTeam({
    name: 'fork',
    coordinator: modelCoordinator({ model }),
    specialists: Object.fromEntries(names.map((name) => [name, member])),
  });
  const { runId, output } = await team.run(TICKET);
  return {
    output,
    async fork(edited) {
      const fork = await team.fork(runId, { digests: { [edited.handoff.to]: edited } });
      return (await fork.outcome()).output;
    },
  };
};

const State = Annotation.Root({
  ticket: Annotation<string>,
  digests: Annotation<Digest[]>,
  findings: Annotation<Record<string, string>>({
    reducer: (all, more) => ({ ...all, ...more }),
    default: () => ({}),
  }),
  output: Annotation<string>,
});

/** A `Send` holds only a digest and its inputs, so that a cache entry is not lost to an edit elsewhere. */
function sendReady({ digests, findings }: typeof State.State) {
  const sends = digests
    .filter(({ handoff }) => !findings[handoff.to] && handoff.inputs?.every((name) => findings[name]))
    .map(
      (digest) =>
        new Send('specialist', { digest, inputs: digest.handoff.inputs?.map((name) => findings[name]) }),
    );
  return sends.length > 0 ? sends : 'synthesize';
}

const langgraph =
  ({ cached }: { cached: boolean }): Contender =>
  async (model) => {
    const ask = (prompt: unknown) => streamText({ model, prompt: JSON.stringify(prompt) }).text;
    const graph = new StateGraph(State)
      .addNode('plan', async ({ ticket }) => {
        const { text } = streamText({ model, prompt: ticket, output: Output.json() });
        return { digests: JSON.parse(await text).delegate };
      })
      .addNode('dispatch', () => ({}))
      .addNode(
        'specialist',
        async (work: { digest: Digest }) => ({ findings: { [work.digest.handoff.to]: await ask(work) } }),
        { cachePolicy: cached },
      )
      .addNode('synthesize', async ({ ticket, findings }) => ({ output: await ask({ ticket, findings }) }))
      .addEdge(START, 'plan')
      .addEdge('plan', 'dispatch')
      .addConditionalEdges('dispatch', sendReady)
      .addEdge('specialist', 'dispatch')
      .addEdge('synthesize', END)
      .compile({ checkpointer: new MemorySaver(), cache: cached ? new InMemoryCache() : undefined });

    const thread = { configurable: { thread_id: 'origin' } };
    const { output } = await graph.invoke({ ticket: TICKET }, thread);
    return {
      output,
      async fork(edited) {
        for await (const { config, values, next } of graph.getStateHistory(thread)) {
          const isBeforeFanOut = next.includes('dispatch') && Object.keys(values.findings).length === 0;
          if (!isBeforeFanOut) continue;
          const branch = await graph.updateState(
            config,
            { digests: withEdit(values.digests, edited) },
            'plan',
          );
          return (await graph.invoke(null, branch)).output;
        }
        throw new Error('No checkpoint comes before the fan-out.');
      },
    };
  };

const contenders = {
  Signalbox: signalbox,
  LangGraph: langgraph({ cached: false }),
  'LangGraph with a node cache': langgraph({ cached: true }),
};

const rows: Record<string, Record<string, number>> = {};
for (const [contender, run] of Object.entries(contenders)) {
  const calls: Record<string, number> = {};
  for (const { name, title, affected } of EDITS) {
    const model = mockModel(reply);
    const { output, fork } = await run(model);
    assert.equal(output, expectedOutput(plan), `${contender} gave a wrong output.`);
    calls['whole run'] = model.doStreamCalls.splice(0).length;

    const edited = digestOf(name, 'refunds');
    assert.equal(
      await fork(edited),
      expectedOutput(withEdit(plan, edited)),
      `${contender}'s fork gave a wrong output.`,
    );
    calls[`fork: ${title}`] = model.doStreamCalls.length;
    // One more call writes the synthesis.
    if (run === signalbox && model.doStreamCalls.length > affected + 1) process.exitCode = 1;
  }
  rows[contender] = calls;
}
console.table(rows);
