export type { ByRoute, ModelOptions, Price, WithFallbacks } from './choose-model.js';
export { type EmbeddingJudgeOptions, embeddingJudge } from './embedding-judge.js';
export { type ModelCoordinatorOptions, modelCoordinator } from './model-coordinator.js';
export { modelJudge } from './model-judge.js';
export { type ModelSpecialistOptions, modelSpecialist } from './model-specialist.js';
export type { ApprovalStatus, ToolApproval } from './tool-approval.js';
export { type ToolCallInfo, toolCallInfo } from './tool-call-info.js';
export { type EmbeddingOptions, withEmbeddings } from './with-embeddings.js';
