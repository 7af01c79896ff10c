export type { Access } from './caller.js';
export { createHandler, type HandlerOptions, type ServedTeam } from './create-handler.js';
export type { HandlerLimits } from './scope-limits.js';
