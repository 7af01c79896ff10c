import type { CallInfo } from '../functions.js';
import type { TeamDefinition } from '../team-definition.js';
import type { CallSession } from './call-session.js';

/** Calls one of the user's functions, inside the run's `around` if it has one. */
export function callUser(
  session: CallSession,
  team: TeamDefinition,
  name: CallInfo['name'],
  call: () => unknown,
): unknown {
  const { around } = session.workplace;
  if (!around) return call();
  const { runId, path, effect } = session.request;
  const specialist =
    effect.name === 'execute' || effect.name === 'verify'
      ? { specialist: effect.args.digest.handoff.to }
      : {};
  const attempt = effect.name === 'execute' ? effect.args.attempt : 1;
  session.call = { name, runId, path: path.slice(), team: team.terms.name, ...specialist, attempt };
  return around(session.call, async () => {
    // `around` may have taken its time.
    session.throwIfOver();
    return call();
  });
}
