export { assertNotLazy, type NotLazyOptions } from './assert-not-lazy.js';
export { type Exploration, type ExploreOptions, exploreTeam } from './explore/explore-team.js';
export { assertInvariants } from './invariants/assert-invariants.js';
export { assertCompletedMeetsBar } from './invariants/completed-meets-bar.js';
export { assertDigestBeforeDelegation } from './invariants/digest-before-delegation.js';
export { assertNothingStartsAfterInterrupt } from './invariants/nothing-after-interrupt.js';
export type { Events } from './invariants/read-events.js';
export { assertRoutesNeverShallower } from './invariants/routes-never-shallower.js';
export { assertSignalsStayInAudience } from './invariants/signals-in-audience.js';
export { type ManualClock, manualClock } from './manual-clock.js';
export { type CoordinationPath, coordinationPaths } from './paths/coordination-paths.js';
export type { PathRun } from './paths/run-path.js';
export type { Change } from './replay/compare-runs.js';
export { type Replay, type ReplayOptions, replayRun } from './replay/replay-run.js';
export type { RealFunction, ScriptOptions } from './script/scripted-team.js';
export {
  type ScriptedCall,
  type ScriptedOptions,
  type ScriptedSpecialist,
  scriptedSpecialist,
} from './scripted-specialist.js';
export { type StoreCase, storeSuite } from './store-suite.js';
