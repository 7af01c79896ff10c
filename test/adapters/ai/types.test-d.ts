import { tool } from 'ai';
import { expectTypeOf } from 'vitest';
import { createTeam, type ExecuteArgs, type Json, specialist, supervise } from 'xstate-signalbox';
import { modelCoordinator, modelJudge, modelSpecialist } from 'xstate-signalbox/ai';
import { telemetry } from 'xstate-signalbox/otel';
import { z } from 'zod';

const model = 'provider/model';
const team = createTeam({
  name: 'typed',
  coordinator: modelCoordinator({ model }),
  policy: modelJudge({ model }),
  specialists: {
    writer: modelSpecialist({ model, description: 'Writes' }),
    counter: modelSpecialist({ model, description: 'Counts', outputSchema: z.object({ count: z.int() }) }),
    greeter: specialist({
      description: 'Greets',
      execute: ({ context }: ExecuteArgs<{ user: string }>) => context.user,
    }),
  },
  ...telemetry(),
});

const outcome = await team.run('Count.', { context: { user: 'ada' } });
if (outcome.status === 'completed') expectTypeOf(outcome.output).toExtend<Json>();
for (const result of outcome.results) {
  if (result.status !== 'done') continue;
  if (result.specialist === 'writer') expectTypeOf(result.output).toEqualTypeOf<string>();
  if (result.specialist === 'counter') expectTypeOf(result.output).toEqualTypeOf<{ count: number }>();
}

const typed = await createTeam({
  name: 'verdict',
  coordinator: modelCoordinator({ model: [model, model], outputSchema: z.object({ ship: z.boolean() }) }),
  specialists: {},
}).run('Ship?');
if (typed.status === 'completed') expectTypeOf(typed.output).toEqualTypeOf<{ ship: boolean }>();

// An approval rule knows its tool's input, and a supervisor knows its team's context.
const tools = { pay: tool({ inputSchema: z.object({ cents: z.int() }), execute: ({ cents }) => cents }) };
modelSpecialist({
  model,
  description: 'Pays',
  tools,
  toolApproval: { pay: ({ cents }) => (cents > 100 ? 'user-approval' : 'approved') },
});
// @ts-expect-error The input has no amount.
modelSpecialist({ model, description: 'Pays', tools, toolApproval: { pay: ({ amount }) => amount } });
supervise([team], { context: ({ scope }) => ({ user: scope }) });
// @ts-expect-error The greeter needs a user.
supervise(team, { context: ({ scope }) => ({ name: scope }) });
