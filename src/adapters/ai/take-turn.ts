import type { ToolSet } from 'ai';
import type { ExecuteArgs } from '../../runtime/functions.js';
import { SignalboxError } from '../../values/error.js';
import { callModel, type Reply } from './call-model.js';
import type { Conversation, Room, View } from './conversation.js';
import { refusesTools } from './describe-failure.js';
import { loadSdk } from './load-sdk.js';
import type { PreparedTools } from './prepare-tools.js';
import { readTool } from './read-tool.js';
import type { Caller } from './send-request.js';
import { SIGNAL_TOOL, shortSignalTool, signalTool } from './signal-tool.js';
import { isTextFile, writeBrief } from './write-brief.js';

/** What is the same for every turn of one loop. */
export interface Loop {
  caller: Caller;
  args: ExecuteArgs;
  system: string;
  tools: PreparedTools;
  conversation: Conversation;
}

export interface TurnRequest {
  /** What the model is told after the last tool results. */
  told: string;
  room: Room;
  withTools: boolean;
  /** Whether the signal tool is declared whole, and not in its short form. */
  showsSignalFields: boolean;
  /** The last turn approved a call that the provider runs. */
  once: boolean;
}

/** Below this, all that can give way has given way. */
const MIN_ROOM_CHARS = 1000;

/** Asks the model for its next reply. While the provider says that the request is too large, it sends less. */
export async function takeTurn(loop: Loop, request: TurnRequest): Promise<{ reply: Reply; room: Room }> {
  const { conversation } = loop;
  let { room } = request;
  for (let overflows = 0; ; ) {
    const view = conversation.view(room, request.told);
    try {
      return { reply: await send(loop, view, request), room };
    } catch (error) {
      if (conversation.brief.files.some(isTextFile) && (await isUnsupported(error))) {
        // Most providers take only images and PDFs as files.
        conversation.brief = writeBrief(loop.args, true);
        continue;
      }
      if (!(error instanceof SignalboxError) || error.code !== 'context-overflow') throw error;
      // Some providers send a tool's files as base64 text, which is far larger than the estimate.
      const blamesFiles = view.hasToolFiles && overflows > 0;
      const smaller = blamesFiles ? undefined : shrink(conversation, view, { ...request, room }, overflows);
      if (!smaller && !view.hasToolFiles) throw error;
      room = smaller ?? { ...request.room, files: false };
      overflows++;
    }
  }
}

/** A room whose request is smaller than the one that was refused, if there is one. */
function shrink(conversation: Conversation, refused: View, { room, told }: TurnRequest, overflows: number) {
  // A conversation that grew by one turn is only a little too large. After that, halving needs fewer requests.
  let chars = Math.min(room.chars, refused.chars) * (overflows === 0 ? 0.75 : 0.5);
  for (; chars >= MIN_ROOM_CHARS; chars /= 2) {
    const smaller = { ...room, chars: Math.floor(chars) };
    if (conversation.view(smaller, told).chars < refused.chars) return smaller;
  }
  return undefined;
}

/** A model that takes no tools can still do work that needs none, though it cannot signal. */
async function send(
  { caller, system, tools }: Loop,
  view: View,
  { withTools, showsSignalFields, once }: TurnRequest,
): Promise<Reply> {
  const request = { purpose: 'execute', system, messages: view.messages, live: true, once };
  if (!withTools) return callModel(caller, { ...request, tools: {} });
  try {
    return await callModel(caller, { ...request, tools: await declareTools(tools, view, showsSignalFields) });
  } catch (error) {
    const needsTools = Object.keys(tools.declared).length > 0;
    if (needsTools || !refusesTools((error as Error).cause)) throw error;
    return callModel(caller, request);
  }
}

async function declareTools(tools: PreparedTools, view: View, showsSignalFields: boolean): Promise<ToolSet> {
  const { jsonSchema } = await loadSdk();
  const declare = ({ description, schema }: typeof signalTool) => ({
    description,
    inputSchema: jsonSchema(schema),
  });
  return {
    ...tools.declared,
    [SIGNAL_TOOL]: declare(showsSignalFields ? signalTool : shortSignalTool),
    ...(view.isCut && { [tools.readToolName]: declare(readTool) }),
  };
}

async function isUnsupported(error: unknown): Promise<boolean> {
  const { UnsupportedFunctionalityError } = await loadSdk();
  return error instanceof Error && UnsupportedFunctionalityError.isInstance(error.cause);
}
