import * as z from 'zod/mini';
import { aName } from '../../runtime/run-options.js';
import type { PayloadRepository } from '../../runtime/store/store.js';
import { definitionOf, type TeamDefinition } from '../../runtime/team-definition.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

/** Where a team's clients and workers meet. */
export interface ClusterOptions {
  /** The Temporal server, as `host:port`. */
  address: string;
  /** Default `default`. */
  namespace?: string;
  /** Default `signalbox-` and the team's name. Every worker on a queue must serve the same teams. */
  taskQueue?: string;
  /** `true`, or the certificates to use. Default: on with an `apiKey`, and otherwise off. */
  tls?:
    | boolean
    | {
        serverNameOverride?: string;
        serverRootCACertificate?: Uint8Array;
        clientCertPair?: { crt: Uint8Array; key: Uint8Array };
      };
  apiKey?: string;
}

export const clusterFields = {
  address: aName,
  namespace: z.optional(aName),
  taskQueue: z.optional(aName),
  tls: z.optional(
    z.custom<ClusterOptions['tls']>(
      (tls) => typeof tls === 'boolean' || isRecord(tls),
      'must be a boolean, or an object of certificates',
    ),
  ),
  apiKey: z.optional(z.string()),
};

/** A team whose store can be shared between processes. */
export type SharedTeam = TeamDefinition & { store: { payloads: PayloadRepository } };

export const defaultQueueOf = (team: TeamDefinition) => `signalbox-${team.config.name}`;

const WHY_NOT_ON_TEMPORAL = {
  context: 'it is never stored, so it cannot travel. Give it to startWorker',
  around: 'the functions that it wraps run on the workers. Give it to startWorker',
  inspect: "the machines run in a workflow's sandbox. Use the viewer, or run the team in this process",
  clock: "a workflow goes by the server's time",
};

export function refuseOptions(options: unknown, names: (keyof typeof WHY_NOT_ON_TEMPORAL)[]): void {
  const given = names.find((name) => isRecord(options) && options[name] !== undefined);
  if (given)
    throw new SignalboxError(
      'invalid-options',
      `On Temporal a run takes no ${given}: ${WHY_NOT_ON_TEMPORAL[given]}.`,
    );
}

export function toSharedTeam(team: unknown): SharedTeam {
  const definition = definitionOf(team);
  refuseOptions(definition.defaults, ['inspect', 'clock']);
  if (definition.store.payloads) return definition as SharedTeam;
  throw new SignalboxError(
    'invalid-team',
    `On Temporal the team "${definition.config.name}" needs a store that its client and workers share, with ` +
      'payloads: postgresStore(pool), or sqliteStore(path) on one machine. A memory store will not do.',
  );
}

export function unreachable(address: string, cause: unknown): SignalboxError {
  const { message } = toReason(cause, '');
  return new SignalboxError('temporal-failed', `Could not use Temporal at ${address}: ${message}`, { cause });
}
