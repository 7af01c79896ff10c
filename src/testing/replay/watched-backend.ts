import { type CallRequest, type EffectActor, endsCall, type FromCall } from '../../runtime/core/commands.js';
import type { PreparedRun } from '../../runtime/prepare-run.js';
import type { Call } from '../../runtime/runner/backend.js';
import { LocalBackend } from '../../runtime/runner/local-backend.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';

/** Hears that a call starts, and may say things in its name. It returns nothing to leave the call alone. */
type Watch = (
  request: CallRequest,
  say: (message: FromCall) => void,
) => { mayPass(message: FromCall): boolean; onEnd(): void } | undefined;

/** The local backend, with a watcher between the runner and its calls. */
export class WatchedBackend extends LocalBackend {
  readonly #watch: Watch;

  constructor(team: TeamDefinition, run: PreparedRun, watch: Watch) {
    super(team, run);
    this.#watch = watch;
  }

  override startCall(request: CallRequest, hear: (message: FromCall) => void, actor: EffectActor): Call {
    const watcher = this.#watch(request, hear);
    if (!watcher) return super.startCall(request, hear, actor);
    const pass = (message: FromCall) => {
      if (watcher.mayPass(message)) hear(message);
      if (endsCall(message)) watcher.onEnd();
    };
    const call = super.startCall(request, pass, actor);
    return {
      tell(message) {
        call.tell(message);
        if (message.type === 'abort') watcher.onEnd();
      },
    };
  }
}
