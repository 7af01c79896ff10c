import type { Tool, ToolApprovalResponse, ToolCallPart } from 'ai';
import type { ExecuteArgs } from '../../runtime/functions.js';
import type { Signal } from '../../signals/signal.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';
import type { Reply } from './call-model.js';
import { type CallScope, checkCall, checkProviderCall, toToolOptions } from './clear-call.js';
import type { CallResult, Conversation } from './conversation.js';
import { callsOf, providerActionKey, providerRequestsOf, toAction } from './read-reply.js';
import { endsWork, isShortSignal, SIGNAL_TOOL, toSignal } from './signal-tool.js';
import { toStorable } from './to-storable.js';
import {
  filesOf,
  fromStoredOutput,
  type ToolOutput,
  textOf,
  toActionOutput,
  toErrorOutput,
  toStoredOutput,
} from './tool-output.js';

/** One reply, and what its calls need to run. */
export interface ToolTurn extends CallScope {
  /** The reply's number. Steps are keyed by position, because a model's own call ids cannot be trusted. */
  count: number;
  reply: Reply;
  conversation: Conversation;
  readOutput(output: unknown): unknown;
}

/** A checked call. Calling it asks a person if that is needed, and gives the function that finishes the call. */
type Checked<Result> = () => Promise<() => Promise<Result>>;

type ToolOptions = Awaited<ReturnType<typeof toToolOptions>>;

const known =
  <Result>(result: Result): Checked<Result> =>
  async () =>
  async () =>
    result;

const callAll = <Result>(functions: (() => Promise<Result>)[]) =>
  Promise.all(functions.map((call) => call()));

/**
 * Signals go first, then every call is checked, then every approval is settled, and only then do tools run.
 * While a question is open the function may be aborted, which would cut a sibling's check or work short.
 */
export async function runTools(turn: ToolTurn) {
  const calls = callsOf(turn.reply);
  const builtIn = calls.map((call) => runBuiltIn(turn, call));
  const [ours, providers] = await Promise.all([
    Promise.all(
      calls.map((call, index) => {
        const result = builtIn[index];
        return result ? known(result) : check(turn, call, `tool:${turn.count}:${index + 1}`);
      }),
    ),
    checkProviderRequests(turn),
  ]);
  const [runs, responses] = await Promise.all([callAll(ours), callAll(providers)]);
  const [results, approvals] = await Promise.all([callAll(runs), callAll(responses)]);
  return { results, approvals };
}

/** Neither tool is a step. The runtime drops a signal that is sent again, and reading changes nothing. */
function runBuiltIn(turn: ToolTurn, call: ToolCallPart): CallResult | undefined {
  if (isShortSignal(call)) {
    const value = `Not sent yet. ${SIGNAL_TOOL} now shows all its fields: call it again with them.`;
    return { call, output: { type: 'text', value } };
  }
  if (call.toolName === SIGNAL_TOOL) {
    return { call, output: sendSignal(turn.args, toSignal(call.input, turn.readOutput), turn.reply) };
  }
  if (call.toolName !== turn.tools.readToolName) return undefined;
  const { id, offset } = isRecord(call.input) ? call.input : {};
  const found = turn.conversation.find(id);
  const from = Math.floor(Number(offset ?? 0));
  if (!found) return { call, output: toErrorOutput('Nothing has that id. Use the id in the cut mark.') };
  if (!(from >= 0 && from < found.text.length)) {
    return { call, output: toErrorOutput(`The offset must be from 0 to ${found.text.length - 1}.`) };
  }
  return {
    call,
    output: { type: 'text', value: '' },
    page: { id: found.id, text: found.text, offset: from },
  };
}

function sendSignal({ send }: ExecuteArgs, signal: Signal, reply: Reply): ToolOutput {
  try {
    send(signal);
  } catch (error) {
    return toErrorOutput(error);
  }
  if (endsWork(signal)) throw new SignalboxError('aborted', signal.summary, { retryable: false });
  const reminder =
    reply.text.trim() && ' Only your last message is delivered, so put the whole deliverable in it.';
  return { type: 'text', value: `Sent.${reminder}` };
}

async function check(turn: ToolTurn, call: ToolCallPart, key: string): Promise<Checked<CallResult>> {
  const stored = turn.records.read(key);
  if (stored) return known({ call, output: readStored(stored as ToolOutput) });

  const settle = await checkCall(turn, call, key);
  return async () => {
    const clearance = await settle();
    return async () => {
      if (!('refused' in clearance)) return { call, output: await run(turn, call, key, clearance) };
      // A refusal is stored too, or code that accepts more after a deploy would run the call.
      const output = toErrorOutput(clearance.refused);
      await turn.records.write(key, output);
      return { call, output };
    };
  };
}

async function run(
  turn: ToolTurn,
  call: ToolCallPart,
  key: string,
  { input, isEdited }: { input: unknown; isEdited?: boolean },
): Promise<ToolOutput> {
  const runnable = turn.tools.runnable.get(call.toolName);
  if (!runnable) return toErrorOutput(`There is no tool named ${call.toolName}.`);
  const options = await toToolOptions(turn, runnable, call, key);
  const shown = toStorable(input);
  const stored = await turn.args.step(
    key,
    async () => {
      const output = await execute(runnable.tool, input, options);
      return isEdited ? { ...output, editedInput: shown } : output;
    },
    { kind: 'tool', name: call.toolName, input: shown, toOutput: toActionOutput },
  );
  return readStored(stored);
}

/** The model must learn of an edit, or it would report the input that it asked for. */
function readStored({ editedInput, ...rest }: ToolOutput & { editedInput?: unknown }): ToolOutput {
  const output = fromStoredOutput(rest as ToolOutput);
  if (editedInput === undefined) return output;
  const text = `A person changed the input to ${JSON.stringify(editedInput)}. The result:\n${textOf(output)}`;
  const files = filesOf(output);
  if (files.length > 0) return { type: 'content', value: [{ type: 'text', text }, ...files] };
  return { type: output.type.startsWith('error') ? 'error-text' : 'text', value: text };
}

async function execute(tool: Tool, input: unknown, options: ToolOptions): Promise<ToolOutput> {
  options.abortSignal.throwIfAborted();
  let output: unknown;
  try {
    output = await lastValue(await tool.execute?.(input, options));
  } catch (error) {
    options.abortSignal.throwIfAborted();
    return toErrorOutput(error);
  }
  try {
    return toStoredOutput(
      output,
      await tool.toModelOutput?.({ toolCallId: options.toolCallId, input, output }),
    );
  } catch (error) {
    // The raw result is not shown, because `toModelOutput` may exist to hide a part of it.
    const { message } = toReason(error, 'tool-failed');
    return {
      type: 'text',
      value: `The tool ran, so do not repeat it. Its result could not be shown: ${message}`,
    };
  }
}

/** A tool may yield preliminary results before its final one. */
async function lastValue(output: unknown): Promise<unknown> {
  if (typeof output !== 'object' || output === null || !(Symbol.asyncIterator in output)) return output;
  let last: unknown;
  for await (last of output as AsyncIterable<unknown>);
  return last;
}

function checkProviderRequests(turn: ToolTurn): Promise<Checked<ToolApprovalResponse>[]> {
  const { records, count } = turn;
  const requests = providerRequestsOf(turn.reply);
  const calls = requests.map(({ call }) => call);
  const checked = requests.map(
    async ({ approvalId, call }, index): Promise<Checked<ToolApprovalResponse>> => {
      const key = `provider:${count}:${index + 1}`;
      const stored = records.read(key);
      if (stored) return known(stored as ToolApprovalResponse);

      const settle = await checkProviderCall(turn, call, key);
      return async () => {
        const clearance = await settle();
        const verdict =
          'refused' in clearance
            ? { approved: false, reason: `${call.toolName}: ${clearance.refused}` }
            : { approved: true };
        const response = {
          type: 'tool-approval-response' as const,
          approvalId,
          providerExecuted: true,
          ...verdict,
        };
        return async () => {
          // The provider runs it during the next request, whose reply may never arrive.
          const action = { ...toAction(call), unfinished: true as const };
          if (verdict.approved) await records.addAction(providerActionKey(count + 1, calls, index), action);
          await records.write(key, response);
          return response;
        };
      };
    },
  );
  return Promise.all(checked);
}
