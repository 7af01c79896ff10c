import { expect } from 'vitest';
import { project, teamFile } from './project.js';

/** `slow` stays in its first step until the file `go` exists. Each step notes its start in `calls`. */
export const stepping = `slow: async ({ step, progress }) => {
  await step('first', async () => {
    appendFileSync('calls', 'first ');
    progress('in the first step');
    while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 20));
  });
  return step('last', () => (appendFileSync('calls', 'last '), 'both steps done'));
}`;

export const asking = `count: ({ ask }) => ask('count', { text: 'How many?', schema: z.number() })`;

/** A project with a team of these members, and ways to bring a run of it into each open state. */
export function projectWithTeam(members, options?: string) {
  const made = project({ 'team.ts': teamFile(`{ ${members} }`, options) });

  /** Resolves when the run is inside the first step of `stepping`. */
  async function hold(runId, ...flags) {
    const holder = made.start(['run', 'team.ts', 'Ship?', '--run-id', runId, ...flags]);
    await holder.until('in the first step');
    return holder;
  }

  return {
    ...made,
    hold,
    async stall(runId) {
      const { child, ended } = await hold(runId);
      child.kill('SIGKILL');
      await ended;
    },
    wait: (runId, ...flags) => made.signalbox('run', 'team.ts', 'Ship?', '--run-id', runId, ...flags),
  };
}

export const wrongCall = (message) => ({ code: 2, stderr: expect.stringContaining(message) });
