export type { Access } from './caller.js';
export { createHandler, type HandlerOptions, type ServedTeam } from './create-handler.js';
