import { digestToText } from '../../../src/digest/digest.js';
import type { RunEvent } from '../../../src/machines/run-event.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';
import { isRecord } from '../../../src/values/json.js';
import { laneKey } from './read-lanes.js';

export type Try = RunEventOf<'digest.accepted' | 'digest.rejected'>;

/** A ticket, with the entries that one coordinator recalled and the digests that it wrote. */
export interface Briefing {
  /** The `seq` of the event that gave the coordinator its ticket. */
  seq: number;
  path: string[];
  ticket: string;
  recalled: RunEventOf<'knowledge.recalled'>['entries'];
  tries: Try[];
}

/** A nested team's ticket is the digest that it received, so one that is briefed twice has two briefings. */
export function readBriefings(events: RunEvent[]): Briefing[] {
  const briefings: Briefing[] = [];
  const latest = new Map<string, Briefing>();
  const open = (seq: number, path: string[], ticket: string) => {
    const briefing = { seq, path, ticket, recalled: [], tries: [] };
    briefings.push(briefing);
    latest.set(laneKey(path), briefing);
  };

  for (const event of events) {
    const briefing = latest.get(laneKey(event.path));
    if (event.type === 'run.started') open(event.seq, [], event.ticket);
    if (event.type === 'knowledge.recalled') briefing?.recalled.push(...event.entries);
    if (event.type === 'digest.rejected' || event.type === 'digest.accepted') briefing?.tries.push(event);
    if (event.type === 'digest.accepted')
      open(event.seq, [...event.path, event.id], digestToText(event.digest));
  }
  return briefings.filter(({ path, tries }) => path.length === 0 || tries.length > 0);
}

/** The drafts of a refused plan that the gate found fault with, or all of them if the fault is the whole plan's. */
export function refusedDrafts({ plan, rejections }: RunEventOf<'digest.rejected'>): unknown[] {
  const planned: unknown[] = isRecord(plan) && Array.isArray(plan.delegate) ? plan.delegate : [plan];
  const atFault = planned.filter((_, index) =>
    rejections.some(({ path }) => path?.startsWith(`delegate[${index}]`)),
  );
  return atFault.length > 0 ? atFault : planned.length > 0 ? planned : [plan];
}
