import type { Outcome, Result } from '../../machines/outcome.js';
import type { TaskInput } from '../../runtime/prepare-run.js';
import { Connection, type HttpTeamOptions } from './connection.js';
import { createHttpLogic, type HttpTeamLogic } from './http-logic.js';
import { attachRun, type HttpRun, type HttpRunOptions, startRun } from './http-run.js';

/** A team that `createHandler` serves. */
export interface HttpTeam<Output = unknown, TeamResult = Result> {
  /** Resolves with the run's handle once the server has stored the run. */
  start(task: TaskInput, options?: HttpRunOptions): Promise<HttpRun<Outcome<Output, TeamResult>>>;
  /** The handle of a run. It sends no request, so a wrong id shows when the handle is used. */
  attach(runId: string): HttpRun<Outcome<Output, TeamResult>>;
  /** An actor like `team.logic`, for `createActor`, `invoke` or `useActor`. It reconnects by itself. */
  readonly logic: HttpTeamLogic<Outcome<Output, TeamResult>>;
}

/**
 * Reaches a served team from a browser, or from any other process.
 *
 * @example
 * const team = httpTeam<string>({ url: '/api' });
 * const run = await team.start('Where is order 1042?');
 * const { output } = await run.outcome();
 */
export function httpTeam<Output = unknown, TeamResult = Result>(
  options: HttpTeamOptions,
): HttpTeam<Output, TeamResult> {
  const connection = new Connection(options);
  const team: HttpTeam = {
    start: async (task, given) => attachRun(connection, await startRun(connection, task, given)),
    attach: (runId) => attachRun(connection, runId),
    logic: createHttpLogic(connection),
  };
  return team as unknown as HttpTeam<Output, TeamResult>;
}
