import { SignalboxError, toReason } from '../../values/error.js';
import type { CallRequest, FromCall } from '../core/commands.js';
import type { Call } from '../runner/backend.js';
import { schemaIdOf } from '../schema-id.js';
import type { TeamDefinition } from '../team-definition.js';
import { teamsAlong } from '../team-definition.js';
import { performers } from './perform-effect.js';
import { type CallEnvironment, CallSession } from './session.js';

/** Performs one effect with the team's code. It never throws: every end is a message to `hear`. */
export function startCall(
  request: CallRequest,
  hear: (message: FromCall) => void,
  environment: CallEnvironment,
): Call {
  const session = new CallSession(request, hear, environment);
  void perform(session);
  return session;
}

async function perform(session: CallSession): Promise<void> {
  const { effect, lineage } = session.request;
  try {
    const team = teamsAlong(session.environment.team, lineage).at(-1) as TeamDefinition;
    const value = await performers[effect.name](session, team, effect.args as never);
    const outputSchema =
      effect.name === 'execute' &&
      schemaIdOf(team.specialists.get(effect.args.digest.handoff.to)?.outputSchema);
    session.say({ type: 'done', value, ...(outputSchema && { outputSchema }) });
  } catch (thrown) {
    const error = toReason(thrown, effect.name === 'execute' ? 'specialist-failed' : 'coordinator-failed');
    if (['digest', 'verify', 'arbitrate', 'synthesize'].includes(effect.name))
      error.message = `${effect.name} failed: ${error.message}`;
    session.say({
      type: 'failed',
      error,
      retryable: !(thrown instanceof SignalboxError) || thrown.retryable,
    });
  }
}
