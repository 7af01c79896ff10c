/** What a run tree may spend. When any is spent, running work is aborted and the run is `partial`. */
export interface Budget {
  totalTokens?: number;
  cost?: number;
  /** All time since the run began, but that spent waiting for a person. */
  timeMs?: number;
  /** Spent only when one more would start. Default 256. */
  delegations?: number;
}
