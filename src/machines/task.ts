import type { Json } from '../values/json.js';

/** What a run is asked to do, as the coordinator sees it. */
export interface Task {
  ticket: string;
  /** Material, such as a diff or logs. A specialist gets only those that its digest names. */
  attachments: Record<string, Json>;
  /** They reach every specialist at every depth word for word, whatever the digest says. */
  constraints: string[];
  /** What the user has sent with `steer`, oldest first. Like the ticket, only the coordinator sees them. */
  corrections: string[];
}
