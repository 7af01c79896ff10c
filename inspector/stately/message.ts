/** The version of `@statelyai/inspect` that defines these messages. */
export const PROTOCOL_VERSION = '0.7.2';

export type MessageBody =
  | { type: '@xstate.actor'; name: string; parentId?: string; definition: string; snapshot: object }
  | { type: '@xstate.event'; sourceId?: string; event: object }
  | { type: '@xstate.snapshot'; event: object; snapshot: object };

/** A message to Stately's page. */
export type Message = MessageBody & {
  _version: string;
  id: null;
  rootId: string;
  sessionId: string;
  createdAt: string;
};
