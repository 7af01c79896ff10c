import { type Records, recordsOf } from '../../runtime/calls/records.js';
import type { ExecuteArgs } from '../../runtime/functions.js';
import type { RoutedSignal } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import type { Reply } from './call-model.js';
import { chooseAnswer } from './choose-answer.js';
import { Conversation, type Room } from './conversation.js';
import { RepeatCounter } from './count-repeats.js';
import { cutOffError, mayHaveRunError, requireText } from './describe-failure.js';
import { modelStep } from './model-step.js';
import type { PreparedTools } from './prepare-tools.js';
import { DATA_RULE, paragraphs, quoteAll, section } from './quote-data.js';
import { caps, quoteSignals } from './quote-run.js';
import { answerOf, callsOf, isAnswer, providerActionsOf, toStoredReply } from './read-reply.js';
import { describeFormat, type Format, requestJson } from './request-json.js';
import { runTools } from './run-tools.js';
import type { Caller } from './send-request.js';
import { isShortSignal, SIGNAL_TOOL } from './signal-tool.js';
import { type Loop, takeTurn } from './take-turn.js';
import { findJson } from './unwrap-reply.js';
import { writeBrief } from './write-brief.js';

export interface LoopSettings {
  description: string;
  tools: PreparedTools;
  /** Absent when the answer is text. */
  format: Format<unknown> | undefined;
  maxSteps: number;
  /** In tokens. Absent when only the provider's refusal tells it. */
  contextWindow: number | undefined;
}

/** The record of the step `model:N`. Release 0.1 stored only `news` and `reply`. */
interface ModelStep {
  news: RoutedSignal[];
  reply: Reply;
  /** Present when the provider refused a larger request. */
  room?: Room | undefined;
  /** Why this was a last turn without tools, if it was. */
  stopped?: string | undefined;
}

/** Turns in a row that may repeat earlier calls with the same results. A model that polls does so, and needs a higher `maxSteps`. */
const maxRepeats = (maxSteps: number) => Math.max(4, Math.floor(maxSteps / 5));
/** Less than the usual four, which leaves room for the reply. */
const CHARS_PER_TOKEN = 3;
const LAST_TURN =
  'You can call no more tools. Write the best deliverable that you can from what you have, and say what is missing.';

/** Calls the model and its tools in turn until it answers. Run again, it rebuilds its conversation from its steps. */
export function runLoop(caller: Caller, args: ExecuteArgs, settings: LoopSettings): Promise<unknown> {
  return new ToolLoop(caller, args, settings).run();
}

class ToolLoop {
  readonly #loop: Loop;
  readonly #settings: LoopSettings;
  readonly #records: Records;
  readonly #role: string;
  readonly #heard: RoutedSignal[] = [];
  readonly #repeats = new RepeatCounter();
  #room: Room;
  /** What the model wrote beside its last signals, if it has used no other tool since. */
  #draft = '';
  /** Why the provider's calls of the last reply were denied. Providers do not pass a reason on. */
  #denials = '';
  /** Whether the next request approves a call that the provider runs. */
  #approves = false;
  #calledSignalTool = false;

  constructor(caller: Caller, args: ExecuteArgs, settings: LoopSettings) {
    const { description, tools, format, contextWindow } = settings;
    this.#settings = settings;
    this.#records = recordsOf(args);
    this.#role = `Your role: ${description}\nDo the brief, and end with the deliverable alone. ${DATA_RULE}`;
    // Many servers refuse tools beside a response format, or never call them, so only a repair sends one.
    const system = paragraphs(this.#role, format && describeFormat(format));
    const conversation = new Conversation(writeBrief(args), tools.readToolName);
    this.#loop = { caller, args, system, tools, conversation };
    const fixedChars = system.length + (caller.instructions?.length ?? 0) + tools.chars;
    const chars = contextWindow ? contextWindow * CHARS_PER_TOKEN - fixedChars : Number.MAX_SAFE_INTEGER;
    this.#room = { chars: Math.max(chars, 1), files: true };
  }

  async run(): Promise<unknown> {
    const { args, caller } = this.#loop;
    for (let count = 1; ; count++) {
      const step = await modelStep(caller, `model:${count}`, (traced) => this.#askModel(traced, count));
      this.#heard.push(...step.news);
      this.#room = step.room ?? this.#room;
      if (step.reply.message && !isAnswer(step.reply)) {
        await this.#useTools(count, step, step.reply.message);
        continue;
      }
      const output = await this.#toOutput(step.reply);
      if (step.stopped) args.send({ type: 'signal.confidence', level: 'low', summary: step.stopped });
      return output;
    }
  }

  /** It runs inside a step. A bad ending throws, so it is not stored, and a retry asks again. */
  async #askModel(caller: Caller, count: number): Promise<ModelStep> {
    const { format, maxSteps } = this.#settings;
    // After a restart the inbox fills again from its start.
    const news = this.#loop.args.inbox.read().filter(({ id }) => !this.#heard.some((old) => old.id === id));
    const stopped = this.#whyStop(count);
    const told = paragraphs(this.#describeNews(news), stopped && `${stopped} ${LAST_TURN}`);
    let room = this.#room;
    const once = this.#approves;
    if (once) {
      if (this.#records.read(`sent:${count}`)) throw mayHaveRunError();
      await this.#records.write(`sent:${count}`, true);
    }

    // The last turn with tools leaves no time to ask for the fields.
    const showsSignalFields = this.#calledSignalTool || count >= maxSteps;
    const ask = async (text: string, withTools: boolean) => {
      const turn = await takeTurn(
        { ...this.#loop, caller },
        { told: text, room, withTools, showsSignalFields, once },
      );
      room = turn.room;
      const actions = providerActionsOf(turn.reply, count);
      await Promise.all(actions.map(([key, action]) => this.#records.addAction(key, action)));
      if (!isAnswer(turn.reply)) return turn.reply;
      // The reply must be kept, or asking for the missing answer would run the approved call again.
      if (once && actions.length > 0 && !turn.reply.text.trim()) return { ...turn.reply, paused: true };
      return { ...turn.reply, text: chooseAnswer(this.#draft, answerOf(turn.reply), format !== undefined) };
    };
    let reply = await ask(told, !stopped);
    // Some models end their turn with nothing after a tool result, and do so again if asked in the same words.
    if (count > 1 && !stopped && isAnswer(reply) && !reply.cutOff && !reply.text.trim()) {
      reply = await ask(paragraphs(told, 'Go on, and end with the deliverable.'), true);
    }

    if (stopped && !isAnswer(reply)) {
      const message = `${stopped} It still called tools in a last turn that offered none.`;
      throw new SignalboxError('model-step-limit', message, { retryable: false });
    }
    if (isAnswer(reply) && !format) requireText(reply);
    if (!isAnswer(reply) && reply.cutOff) throw cutOffError();
    return { news, reply: toStoredReply(reply), stopped, room: room === this.#room ? undefined : room };
  }

  #whyStop(count: number): string | undefined {
    const { maxSteps } = this.#settings;
    if (count > maxSteps) return `The model reached its limit of ${maxSteps} steps (maxSteps).`;
    if (this.#repeats.count >= maxRepeats(maxSteps))
      return 'The model kept repeating calls that gave the same results.';
    return undefined;
  }

  #whyRefuseCalls(count: number, reply: Reply): string | undefined {
    if (count >= this.#settings.maxSteps) return 'This call did not run, because the step limit was reached.';
    // The signal may turn out to be one that ends the work, and no tool runs beside such a signal.
    if (callsOf(reply).some(isShortSignal))
      return 'This call did not run. Make it again with or after your signal.';
    return undefined;
  }

  #describeNews(news: RoutedSignal[]): string {
    return paragraphs(this.#denials, quoteSignals(news));
  }

  async #useTools(count: number, { news, reply }: ModelStep, message: NonNullable<Reply['message']>) {
    const { args, tools, conversation } = this.#loop;
    const { format } = this.#settings;
    const told = this.#describeNews(news);
    const room = this.#room;
    const { results, approvals } = await runTools({
      args,
      tools,
      conversation,
      count,
      reply,
      records: this.#records,
      getMessages: () => conversation.view(room, told, count - 1).messages,
      isOver: this.#records.read(`model:${count + 1}`) !== undefined,
      refusal: this.#whyRefuseCalls(count, reply),
      readOutput: (output) => (format ? readEarlyOutput(output, format) : output),
    });
    conversation.add({ told, reply: message, results, approvals });
    this.#repeats.add(results);
    this.#approves = approvals.some(({ approved }) => approved);
    this.#denials = paragraphs(...approvals.map(({ reason }) => reason));

    const calls = callsOf(reply);
    this.#calledSignalTool ||= calls.some(({ toolName }) => toolName === SIGNAL_TOOL);
    const onlySignals = calls.length > 0 && calls.every(({ toolName }) => toolName === SIGNAL_TOOL);
    this.#draft = onlySignals ? chooseAnswer(this.#draft, answerOf(reply), format !== undefined) : '';
  }

  async #toOutput(reply: Reply): Promise<unknown> {
    const { caller, conversation } = this.#loop;
    const { format } = this.#settings;
    if (!format) return reply.text;
    const findings = conversation.results
      .filter(({ page }) => !page)
      .map(({ call, readable }) => ({ source: { tool: call.toolName }, value: readable.text }));
    const prompt = paragraphs(
      conversation.describeBrief(this.#room).text,
      quoteSignals(this.#heard),
      section(
        'Your tools gave',
        quoteAll(findings, Math.min(caps.results, Math.floor(this.#room.chars / 4))),
      ),
    );
    const request = { purpose: 'execute', system: this.#role, prompt, format, first: reply };
    return (await requestJson(caller, request)).json;
  }
}

function readEarlyOutput(output: unknown, format: Format<unknown>): unknown {
  return format.restore(typeof output === 'string' ? (findJson(output) ?? output) : output);
}
