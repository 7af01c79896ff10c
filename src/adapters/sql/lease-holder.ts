import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { RunKey } from '../../recall/knowledge.js';
import type { Lease } from '../../runtime/store/store.js';
import { parseStored } from './parse-stored.js';

export const LEASE_MS = 15_000;

/** A process, named so that another on the same machine can tell whether it still lives. */
interface Holder {
  /** Equal only where a pid means the same process. Containers may share a hostname, but not this. */
  machine: string;
  pid: number;
  /** Tells it from a later process with its pid. Known on Linux only. */
  startedAt?: string;
}

/** The lease columns of a run. */
export interface LeaseRow {
  token: string | null;
  holder: string | null;
  /** By the database's clock. */
  unexpired: boolean | number | null;
}

/** Leases that this process gave up while the database could not record it, as when the disk is full. */
const abandoned = new Set<string>();
let self: Holder | undefined;

export function newLease({ scope, runId }: RunKey, token: string = randomUUID()): Lease {
  return { scope, runId, token, ttlMs: LEASE_MS };
}

/** What the `holder` column says of this process. */
export function describeHolder(): string {
  return JSON.stringify(thisProcess());
}

export function abandonLease({ token }: Lease): void {
  abandoned.add(token);
  setTimeout(() => abandoned.delete(token), LEASE_MS).unref();
}

export function isHeld({ token, holder, unexpired }: LeaseRow): boolean {
  if (token === null || holder === null || !unexpired || abandoned.has(token)) return false;
  return holder === describeHolder() || !isKnownDead(parseStored(holder));
}

/** In doubt a holder counts as alive, and its lease is left to expire. */
function isKnownDead(holder: Holder): boolean {
  if (holder.machine !== thisProcess().machine) return false;
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return true;
  }
  const now = holder.startedAt && thisProcess().startedAt ? readStat(holder.pid) : undefined;
  return now !== undefined && (now.zombie || now.startedAt !== holder.startedAt);
}

function thisProcess(): Holder {
  if (self) return self;
  const boot = ifReadable(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim());
  const pidNamespace = ifReadable(() => readlinkSync('/proc/self/ns/pid'));
  const stat = readStat('self');
  self = {
    machine: [hostname(), boot, pidNamespace].join(' '),
    pid: process.pid,
    // A /proc that was mounted for another pid namespace describes other processes.
    startedAt: stat?.pid === process.pid ? stat.startedAt : undefined,
  };
  return self;
}

function readStat(pid: number | 'self') {
  const stat = ifReadable(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (stat === undefined) return undefined;
  // The second field is the command in parentheses, which may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { pid: Number.parseInt(stat, 10), zombie: fields[0] === 'Z', startedAt: fields[19] };
}

function ifReadable(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
