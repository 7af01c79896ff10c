import { expectTypeOf } from 'vitest';
import { createActor } from 'xstate';
import { selectRun, type Team } from 'xstate-signalbox';
import { httpTeam } from 'xstate-signalbox/client';
import { createHandler } from 'xstate-signalbox/server';
import type { RemoteTeam } from 'xstate-signalbox/temporal';

declare const team: Team<string, never, { key: string }>;
declare const remote: RemoteTeam<string>;
declare const user: string | null;

createHandler(team, { authorize: () => ({ scope: 'ann', context: { key: 'k' } }) });
createHandler(remote, {
  authorize: async () => ({ scope: 'ann', mayAnswer: ({ kind }) => kind === 'input' }),
});
createHandler(team, { authorize: () => user && { scope: user } });
// @ts-expect-error The context is the team's.
createHandler(team, { authorize: () => ({ scope: 'ann', context: { key: 1 } }) });
// @ts-expect-error A caller needs a scope.
createHandler(team, { authorize: () => ({}) });

const actor = createActor(httpTeam<string>({ url: '/api' }).logic, { input: { task: 'Hello', thread: 't' } });
expectTypeOf(actor.getSnapshot().output?.output).toEqualTypeOf<string | undefined>();
expectTypeOf(selectRun(actor.getSnapshot()).runId).toBeString();
