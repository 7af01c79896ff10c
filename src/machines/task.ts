import type { Json } from '../values/json.js';
import type { Status } from './outcome.js';

/** One message of the conversation before a run. */
export interface HistoryMessage {
  role: 'user' | 'assistant';
  text: string;
  /** In a thread, the turn that the message belongs to. */
  runId?: string;
  /** In a thread, how that turn ended, or that it waits. */
  status?: Status | 'running';
  /** In a thread, the names of that turn's attachments. A digest may name them in `handoff.inputs`. */
  attachments?: string[];
}

/** What a run is asked to do, as the coordinator sees it. */
export interface Task {
  ticket: string;
  /** Material, such as a diff or logs. A specialist gets only those that its digest names. */
  attachments: Record<string, Json>;
  /** They reach every specialist at every depth word for word, whatever the digest says. */
  constraints: string[];
  /** What the user has sent with `steer`, oldest first. Like the ticket, only the coordinator sees them. */
  corrections: string[];
  /** The conversation so far, oldest first. Only the coordinator sees it. */
  history: HistoryMessage[];
}
