import * as z from 'zod/mini';
import { readPart } from '../../src/adapters/server/read-request.js';
import type { RunEvent } from '../../src/machines/run-event.js';
import type { RunKey } from '../../src/recall/knowledge.js';
import { isDeeper, ROUTES } from '../../src/routes/route.js';
import { teamFrom } from '../../src/runtime/create-team.js';
import type { ForkOptions } from '../../src/runtime/fork/prepare-fork.js';
import { previewFork } from '../../src/runtime/fork/preview-fork.js';
import { localDriver } from '../../src/runtime/handles/local-driver.js';
import { attachRun, type RunHandle } from '../../src/runtime/handles/run-handle.js';
import type { RunDriver } from '../../src/runtime/handles/send-command.js';
import { prepareResume } from '../../src/runtime/prepare-run.js';
import { findRun, readBackend } from '../../src/runtime/store/read-journal.js';
import type { TeamDefinition } from '../../src/runtime/team-definition.js';
import { SignalboxError } from '../../src/values/error.js';
import type { Json } from '../../src/values/json.js';
import type { ForkPreview, WorkbenchTeam } from './protocol.js';

/** How long a command for a run on Temporal waits for a worker to take it. */
const WORKER_TIMEOUT_MS = 30_000;

const runFields = { runId: z.string(), scope: z.string() };
const runSchema = z.strictObject(runFields);
const answerSchema = z.strictObject({ ...runFields, id: z.string(), answer: z.unknown() });
const steerSchema = z.strictObject({ ...runFields, text: z.string() });
/** `fork` itself checks the changes, and the gate each digest. */
const forkSchema = z.strictObject({
  ...runFields,
  redo: z.optional(z.custom<ForkOptions['redo']>()),
  digests: z.optional(z.custom<ForkOptions['digests']>()),
});
const startSchema = z.strictObject({
  task: z.strictObject({
    ticket: z.string(),
    attachments: z.optional(z.record(z.string(), z.unknown())),
    constraints: z.optional(z.array(z.string())),
  }),
  // The run options would check this, but it reaches the run as the team's default.
  scope: z.string().check(z.maxLength(256)),
  thread: z.optional(z.string()),
  route: z.optional(z.enum(ROUTES)),
});

export type WriteRoute = (body: unknown) => Promise<unknown>;

export function describeTeam({ config, specialists, defaults }: TeamDefinition): WorkbenchTeam {
  return {
    name: config.name,
    specialists: [...specialists.keys()],
    scope: defaults.scope ?? '',
    routes: ROUTES.filter((route) => !isDeeper(route, defaults.maxRoute ?? 'deep')),
  };
}

/** What the page can do with a team, by path. `onEvent` hears the runs that this process then drives. */
export function writeRoutes(
  team: TeamDefinition,
  onEvent: (event: RunEvent) => void,
): Record<string, WriteRoute> {
  const { store } = team;
  // The option `scope` cannot say "no scope" when the team has a default one.
  const inScope = (scope: string): TeamDefinition => ({
    ...team,
    defaults: { ...team.defaults, scope: scope || undefined },
  });

  async function isOnTemporal(run: RunKey): Promise<boolean> {
    await findRun(store, run);
    return (await readBackend(store.journal, run)) !== undefined;
  }

  async function attach({ runId, scope }: RunKey): Promise<RunHandle> {
    const scoped = inScope(scope);
    const driver = (await isOnTemporal({ runId, scope })) ? leaveToWorkers() : localDriver(scoped);
    return attachRun(scoped, driver, prepareResume(scoped, runId, { onEvent }));
  }

  return {
    async '/api/start'(body): Promise<RunKey> {
      const { task, scope, ...options } = readPart(startSchema, body);
      const { runId } = await teamFrom(inScope(scope)).start(task, { ...options, onEvent });
      return { runId, scope };
    },

    async '/api/fork'(body): Promise<RunKey> {
      const { runId, scope, ...changes } = readPart(forkSchema, body);
      const fork = await teamFrom(inScope(scope)).fork(runId, { ...changes, onEvent });
      return { runId: fork.runId, scope };
    },

    '/api/preview-fork'(body): Promise<ForkPreview> {
      const { runId, scope, ...changes } = readPart(forkSchema, body);
      return previewFork(teamFrom(inScope(scope)), runId, changes);
    },

    async '/api/answer'(body) {
      const { id, answer, ...run } = readPart(answerSchema, body);
      await (await attach(run)).answer(id, answer as Json);
    },

    async '/api/steer'(body) {
      const { text, ...run } = readPart(steerSchema, body);
      await (await attach(run)).steer(text);
    },

    async '/api/cancel'(body) {
      await (await attach(readPart(runSchema, body))).cancel();
    },

    async '/api/resume'(body) {
      const run = readPart(runSchema, body);
      if (await isOnTemporal(run))
        throw new SignalboxError(
          'invalid-request',
          'This run is on Temporal. Start a worker, which resumes it.',
        );
      // The reply is sent at the first event, and the work goes on.
      await new Promise((resolve, reject) => {
        const hear = (event: RunEvent) => resolve(onEvent(event));
        teamFrom(inScope(run.scope)).resume(run.runId, { onEvent: hear }).then(resolve, reject);
      });
    },
  };
}

/** Never takes the run, so a command waits in the store, where the team's Temporal workers find it. */
function leaveToWorkers(): RunDriver {
  const deadline = performance.now() + WORKER_TIMEOUT_MS;
  return {
    deliver: async () => {},
    async drive() {
      if (performance.now() < deadline) throw new SignalboxError('run-locked', 'The run is on Temporal.');
      throw new SignalboxError(
        'timeout',
        'This run is on Temporal, and no worker has answered. Start one, and try again.',
      );
    },
  };
}
