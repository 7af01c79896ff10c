import type * as Signalbox from '#signalbox';
import type { Contender, Work } from '../job.ts';

const STANDARD_MAX_DELEGATIONS = 8;

/** The job as a team. The library is an argument, so that two builds can do the same job. */
export function signalboxTeam(
  { createTeam, specialist }: typeof Signalbox,
  work: Work,
  options: { store?: Signalbox.Store; scope?: string } = {},
): Contender {
  const member = specialist({
    description: 'Checks one migration',
    execute: ({ digest, send }) => work.execute(digest, send),
  });
  const team = createTeam({
    name: 'bench',
    route: work.names.length > STANDARD_MAX_DELEGATIONS ? 'deep' : 'standard',
    specialists: Object.fromEntries(work.names.map((name) => [name, member])),
    coordinator: {
      digest: async ({ task }) => ({ delegate: await work.digest(task.ticket) }),
      synthesize: ({ results, signals }) =>
        work.synthesize(
          results.flatMap(({ output }) => output ?? []),
          signals,
        ),
    },
    ...options,
  });

  return {
    async run(ticket) {
      const outcome = await team.run(ticket);
      if (outcome.status !== 'completed')
        throw new Error(`A run was ${outcome.status}: ${outcome.reason?.message}`);
      return outcome.output;
    },
  };
}
