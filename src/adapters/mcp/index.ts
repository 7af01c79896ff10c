export type { McpCaller, RegisterTeamOptions } from './options.js';
export { registerTeam } from './register-team.js';
export type { RunReport } from './run-report.js';
