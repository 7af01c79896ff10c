export { checkDigest, type DigestVerdict } from './digest/check-digest.js';
export type { Digest, Rejection, RejectionCode } from './digest/digest.js';
export type { Budget } from './machines/budget.js';
export type { TeamCommand } from './machines/coordinator-events.js';
export type {
  Action,
  Conflict,
  Outcome,
  OutcomeFields,
  Question,
  Result,
  ResultFields,
  Status,
} from './machines/outcome.js';
export type { EventBody, EventFields, Phase, RunEvent } from './machines/run-event.js';
export { type DelegationView, type RunView, selectRun } from './machines/select-run.js';
export type { HistoryMessage, Task } from './machines/task.js';
export type {
  KnowledgeEntry,
  KnowledgeRepository,
  Learnings,
  RecallQuery,
  RunKey,
  StoredDigest,
  StoredEntry,
  StoredTicket,
  VectorFilter,
} from './recall/knowledge.js';
export type { Envelope, EnvelopeOverrides } from './routes/envelope.js';
export type { Route } from './routes/route.js';
export type { Clock } from './runtime/clock.js';
export {
  type AnyTeam,
  type ContextOf,
  createTeam,
  type OutputOf,
  type OutputsById,
  type ResultOf,
  type Specialists,
  type Team,
  type TeamOptions,
} from './runtime/create-team.js';
export { exportRun, type Recording } from './runtime/export-run.js';
export type { ForkOptions } from './runtime/fork/prepare-fork.js';
export type {
  ArbitrateArgs,
  Around,
  AskOptions,
  Awaitable,
  Brief,
  CallInfo,
  Coordinator,
  Decision,
  DigestArgs,
  DigestReturn,
  ExecuteArgs,
  Inbox,
  Plan,
  Policy,
  PolicyArgs,
  PolicySubject,
  PolicyVerdict,
  StepInfo,
  StepOptions,
  SynthesizeArgs,
  Toolkit,
  VerifyArgs,
  Write,
} from './runtime/functions.js';
export type { AttachOptions, RunDescription, RunHandle } from './runtime/handles/run-handle.js';
export { type SuperviseOptions, type Supervisor, supervise } from './runtime/handles/supervise.js';
export type { TaskInput } from './runtime/prepare-run.js';
export type { TracedCall } from './runtime/read-calls.js';
export { type RunEventOf, readTrace, type Trace } from './runtime/read-trace.js';
export type { Inspect, ResumeOptions, RunOptions } from './runtime/run-options.js';
export {
  type LogicInput,
  type Specialist,
  specialist,
} from './runtime/specialist.js';
export { deleteRun, deleteRuns, deleteScope, deleteThread } from './runtime/store/delete-runs.js';
export { type ListRunsOptions, listRuns, type RunPage } from './runtime/store/list-runs.js';
export { memoryStore } from './runtime/store/memory-store.js';
export type {
  Batch,
  CommandRepository,
  EventCursor,
  Journal,
  JournalEntry,
  Lease,
  ListedRun,
  NewRun,
  PayloadRepository,
  RunFilter,
  RunStatus,
  RunSummary,
  RunUpdate,
  Store,
  StoredCommand,
} from './runtime/store/store.js';
export type { SpecialistOptions } from './runtime/team-definition.js';
export type { TeamInput, TeamLogic } from './runtime/team-logic.js';
export { admitSignal, type SignalRules, type SignalState } from './signals/admit-signal.js';
export { createDispatcher, type Dispatcher } from './signals/create-dispatcher.js';
export { type Audience, type AudienceRules, selectAudience } from './signals/select-audience.js';
export type {
  Address,
  AttentionSignal,
  Confidence,
  ConfidenceSignal,
  ConflictSignal,
  ConsensusSignal,
  EscalationSignal,
  Fate,
  HandoffSignal,
  HoldReason,
  Position,
  RoutedOf,
  RoutedSignal,
  Routing,
  Signal,
  SignalFields,
  Supporter,
} from './signals/signal.js';
export { type ErrorCode, type Reason, SignalboxError } from './values/error.js';
export { type FileValue, file, isFile } from './values/file.js';
export type { Json } from './values/json.js';
export type { SchemaIssue, StandardSchema, Validation } from './values/standard-schema.js';
export type { Spending, Usage } from './values/usage.js';
