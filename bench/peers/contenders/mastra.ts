import { Mastra } from '@mastra/core';
import { InMemoryStore, type MastraCompositeStore } from '@mastra/core/storage';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { z } from 'zod';
import type { Digest, Signal } from '#signalbox';
import type { Contender, Finding, Report, Work } from '../job.ts';

// A step must have schemas. These check nothing, so they cost Mastra nothing.
const ticket = z.string();
const digest = z.custom<Digest>();
const result = z.custom<{ finding: Finding; signals: Signal[] }>();
const report = z.custom<Report>();

/** A fan-out with `foreach`. A specialist's signals are part of its step's output. */
export function mastra(work: Work, storage: MastraCompositeStore): Contender {
  const plan = createStep({
    id: 'digest',
    inputSchema: ticket,
    outputSchema: z.array(digest),
    execute: ({ inputData }) => work.digest(inputData),
  });
  const specialist = createStep({
    id: 'specialist',
    inputSchema: digest,
    outputSchema: result,
    async execute({ inputData }) {
      const signals: Signal[] = [];
      return { finding: await work.execute(inputData, (signal) => signals.push(signal)), signals };
    },
  });
  const synthesize = createStep({
    id: 'synthesize',
    inputSchema: z.array(result),
    outputSchema: report,
    execute: ({ inputData }) =>
      work.synthesize(
        inputData.map(({ finding }) => finding),
        inputData.flatMap(({ signals }) => signals),
      ),
  });
  const team = createWorkflow({ id: 'team', inputSchema: ticket, outputSchema: report })
    .then(plan)
    .foreach(specialist, { concurrency: work.names.length })
    .then(synthesize)
    .commit();

  const workflow = new Mastra({ workflows: { team }, storage, logger: false }).getWorkflow('team');

  return {
    async run(inputData) {
      const outcome = await (await workflow.createRun()).start({ inputData });
      if (outcome.status !== 'success') throw new Error(`A run was ${outcome.status}.`);
      return outcome.result;
    },
  };
}

export function inMemory(work: Work): Contender {
  const storage = new InMemoryStore();
  return {
    ...mastra(work, storage),
    tidy: async () => (await storage.getStore('workflows'))?.dangerouslyClearAll(),
  };
}
