export type { ClusterOptions } from './cluster-options.js';
export {
  connectTeam,
  type RemoteResumeOptions,
  type RemoteRunOptions,
  type RemoteTeam,
} from './connect-team.js';
export { startWorker } from './start-worker.js';
export type { DrainableWorker, TeamWorker, TeamWorkerOptions } from './team-worker.js';
