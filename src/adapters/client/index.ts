export { type ErrorCode, SignalboxError } from '../../values/error.js';
export type { HttpTeamOptions } from './connection.js';
export type { HttpTeamLogic } from './http-logic.js';
export type { HttpRun, HttpRunDescription, HttpRunOptions } from './http-run.js';
export { type HttpTeam, httpTeam } from './http-team.js';
export { selectRun } from './run-view.js';
