import type { InspectionEvent, Observer } from 'xstate';
import * as z from 'zod/mini';
import { contain } from '../src/runtime/contain.js';
import { requireShape } from '../src/values/check-shape.js';
import { portSchema } from './serve-loopback.js';
import { createRelay } from './stately/create-relay.js';
import { translateEvents } from './stately/translate-events.js';

/** The options of `createTeamInspector`. */
export interface TeamInspectorOptions {
  /** Also send tickets, digests, signals' text, outputs and answers to Stately's page. Default `false`. */
  payloads?: boolean;
  /** The relay's port on 127.0.0.1. Default: a free port. */
  port?: number;
}

/** A link to the Stately inspector. It keeps the process alive until it is closed. */
export interface TeamInspector {
  /** Open it in a browser, before or after the run. It frames a page that Stately hosts. */
  url: string;
  /** Pass it as the `inspect` option of a run, a team or an actor. */
  inspect: Observer<InspectionEvent>;
  /** Sends the remaining messages to the open pages, and stops the relay. */
  close(): Promise<void>;
}

/** An inspector that can be used at once. Only its address has to be awaited. */
export interface StartingTeamInspector extends Promise<TeamInspector>, Omit<TeamInspector, 'url'> {
  readonly url: Promise<string>;
}

const optionsSchema = z.strictObject({ payloads: z.optional(z.boolean()), port: portSchema });

/**
 * Shows runs in the Stately inspector, from Node, through a relay on 127.0.0.1. By default only charts, names,
 * states and event types are sent. Throws `invalid-options`, and rejects with `port-unavailable`.
 *
 * @example
 * const stately = await createTeamInspector();
 * console.log(stately.url);
 * await team.run('Can 4.2 ship today?', { inspect: stately.inspect });
 * await stately.close();
 */
export function createTeamInspector(options: TeamInspectorOptions = {}): StartingTeamInspector {
  const { payloads = false, port } = requireShape(
    optionsSchema,
    options,
    'createTeamInspector',
    'invalid-options',
  );
  const { send, close, listening } = createRelay({ port });
  const inspect = { next: contain(translateEvents(send, payloads)) };
  const started = listening.then((url) => ({ url, inspect, close }));
  return Object.assign(started, { url: listening, inspect, close });
}
