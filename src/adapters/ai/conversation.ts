import type {
  AssistantModelMessage,
  ModelMessage,
  ToolApprovalResponse,
  ToolCallPart,
  ToolResultPart,
} from 'ai';
import { paragraphs, quoteAll, rarestFirst, section } from './quote-data.js';
import { type Readable, toPage } from './read-tool.js';
import { type ContentPart, filesOf, type ToolOutput, textOf } from './tool-output.js';
import { quoteInput, type WrittenBrief } from './write-brief.js';

/** What one tool call gave. `page` is set when the model asked to read on in an earlier text. */
export interface CallResult {
  call: ToolCallPart;
  output: ToolOutput;
  page?: Readable | undefined;
}

/** One reply of the model, with what it was told before and what its calls gave. */
export interface Turn {
  told: string;
  reply: AssistantModelMessage;
  results: CallResult[];
  approvals: ToolApprovalResponse[];
}

/** How much one request may hold. */
export interface Room {
  chars: number;
  /** Whether the files in tool results are sent. */
  files: boolean;
}

/** A conversation as one request sends it. */
export interface View {
  messages: ModelMessage[];
  chars: number;
  /** Something is left out, which the model may want to read. */
  isCut: boolean;
  hasToolFiles: boolean;
}

interface KeptResult extends CallResult {
  readable: Readable;
  files: ContentPart[];
  /** The part that shows all of it. Most requests send this, so it is made once. */
  whole: ToolResultPart;
}

interface KeptTurn extends Turn {
  results: KeptResult[];
  /** Its size without the results. */
  chars: number;
}

const MAX_RESULT_CHARS = 50_000;
/** A result this short is never cut, because the mark would save little. */
const MIN_RESULT_CHARS = 300;
/** About what providers charge for an image. */
const FILE_CHARS = 6000;
/** Strict chat templates, such as Mistral's, refuse a user message right after a tool message. */
const BRIDGE: ModelMessage = { role: 'assistant', content: 'I have read these results.' };

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** All that a model specialist has been told and has said. It keeps everything, and a request shows what fits. */
export class Conversation {
  brief: WrittenBrief;
  readonly #turns: KeptTurn[] = [];
  readonly #readToolName: string;

  constructor(brief: WrittenBrief, readToolName: string) {
    this.brief = brief;
    this.#readToolName = readToolName;
  }

  get results(): KeptResult[] {
    return this.#turns.flatMap((turn) => turn.results);
  }

  add(turn: Turn): void {
    const results = turn.results.map((result, index) => {
      const id = `result ${this.#turns.length + 1}.${index + 1}`;
      const { call, output, page } = result;
      const whole = {
        type: 'tool-result' as const,
        toolCallId: call.toolCallId,
        toolName: call.toolName,
        output,
      };
      const readable = page ?? { id, text: textOf(output), offset: 0 };
      return { call, output, page, readable, whole, files: filesOf(output) };
    });
    this.#turns.push({ ...turn, results, chars: turn.told.length + JSON.stringify(turn.reply).length });
  }

  find(id: unknown): Readable | undefined {
    const texts = [...this.brief.inputs, ...this.results.map((result) => result.readable)];
    return texts.find((text) => text.id === id);
  }

  /** Inputs stay whole unless they would leave the tools too little room. The instructions always do. */
  describeBrief({ chars }: Room): { text: string; isCut: boolean } {
    const { inputs, instructions } = this.brief;
    const isCut = sum(inputs.map(({ text }) => text.length)) > chars * 0.75;
    const share = isCut ? Math.max(MIN_RESULT_CHARS, Math.floor(chars / 2 / inputs.length)) : chars;
    const quoted = inputs.map((input) => quoteInput(input.name, toPage(input, share, this.#readToolName)));
    return { text: paragraphs(...quoted, instructions), isCut: isCut && inputs.length > 0 };
  }

  /** The messages that fit in `room`, ending with `told` if it is not empty. `count` leaves out later turns. */
  view(room: Room, told: string, count?: number): View {
    const turns = this.#turns.slice(0, count);
    const brief = this.describeBrief(room);
    const fixedChars = brief.text.length + this.brief.files.length * FILE_CHARS + told.length;
    const { dropped, limits, chars } = this.#fit(turns, room, room.chars - fixedChars);
    const summary = this.#summarize(turns.slice(0, dropped), room);
    const view: View = {
      messages: [],
      chars: fixedChars + chars + summary.length,
      isCut: brief.isCut || dropped > 0,
      hasToolFiles: false,
    };

    const tell = (text: string) => {
      const last = view.messages.at(-1);
      // Some chat templates refuse two user messages in a row, so early news joins the brief.
      if (!last) return view.messages.push(this.#open(paragraphs(brief.text, summary, text)));
      if (!text) return;
      if (last.role === 'tool' && last.content.some(({ type }) => type === 'tool-result')) {
        view.messages.push(BRIDGE);
      }
      return view.messages.push({ role: 'user', content: text });
    };
    for (const [index, turn] of turns.entries()) {
      if (index < dropped) continue;
      tell(turn.told);
      const results = turn.results.map((result) => this.#show(result, limits[index] ?? 0, room, view));
      const content = turn.approvals.length > 0 ? [...turn.approvals, ...results] : results;
      view.messages.push(turn.reply);
      if (content.length > 0) view.messages.push({ role: 'tool', content });
    }
    tell(told);
    return view;
  }

  /** Old results give way first, then old turns, and the newest results last. `limits` has one for each turn. */
  #fit(turns: KeptTurn[], room: Room, available: number) {
    const last = turns.length - 1;
    const limit = Math.max(MIN_RESULT_CHARS, Math.min(MAX_RESULT_CHARS, Math.floor(room.chars / 4)));
    const limits = turns.map(() => limit);
    const sizeOf = (index: number) => measure(turns[index], limits[index] ?? 0, room);
    let chars = sum(turns.map((_, index) => sizeOf(index)));
    let dropped = 0;
    if (chars <= available) return { dropped, limits, chars };

    // Room is made in large blocks, so that the start of the prompt, and its cache, last for many turns.
    const block = room.chars / 4;
    const target = chars - Math.ceil((chars - available) / block) * block;
    const setLimit = (index: number, to: number) => {
      chars -= sizeOf(index);
      limits[index] = to;
      chars += sizeOf(index);
    };
    for (let index = 0; index < last && chars > target; index++) setLimit(index, 0);
    const olderChars = () => chars - sizeOf(last);
    if (chars > available && olderChars() > available / 2) {
      while (dropped < last && chars > target) chars -= sizeOf(dropped++);
    }
    for (let to = limit >> 1; chars > available && to >= MIN_RESULT_CHARS; to >>= 1) setLimit(last, to);
    // A reply can be too large by itself, such as one with the results of a provider's own tools.
    if ((turns[last]?.chars ?? 0) > Math.max(available, MAX_RESULT_CHARS)) {
      return { dropped: turns.length, limits, chars: 0 };
    }
    return { dropped, limits, chars };
  }

  #open(text: string): ModelMessage {
    const { files } = this.brief;
    return { role: 'user', content: files.length > 0 ? [...files, { type: 'text', text }] : text };
  }

  #show(
    { output, page, readable, files, whole }: KeptResult,
    limit: number,
    room: Room,
    view: View,
  ): ToolResultPart {
    const showsFiles = files.length > 0 && room.files && limit > 0;
    const isCut = readable.text.length - readable.offset > Math.max(limit, MIN_RESULT_CHARS);
    view.hasToolFiles ||= showsFiles;
    view.isCut ||= isCut;
    if (!isCut && !page && (showsFiles || files.length === 0)) return whole;

    const text = toPage(readable, isCut ? limit : Math.max(limit, MIN_RESULT_CHARS), this.#readToolName);
    if (showsFiles)
      return { ...whole, output: { type: 'content', value: [{ type: 'text', text }, ...files] } };
    const value = paragraphs(text, files.length > 0 && `[cut: ${files.length} files, to make room]`);
    return { ...whole, output: { type: output.type.startsWith('error') ? 'error-text' : 'text', value } };
  }

  /** The model must still know which calls it made, or it would make them again. */
  #summarize(turns: KeptTurn[], room: Room): string {
    const quotations = turns.flatMap(({ told, reply, results }) => [
      ...(told ? [{ source: { told: 'earlier' }, value: told }] : []),
      ...(results.length === 0 ? [{ source: { reply: 'yours' }, value: reply.content }] : []),
      ...results.map(({ call, readable }) => ({
        source: { call: call.toolName, id: readable.id },
        value: call.input,
      })),
    ]);
    if (quotations.length === 0) return '';
    const title = `Your earlier turns, cut to make room, newest first for each tool. ${this.#readToolName} reads a result by its id`;
    return section(title, quoteAll(rarestFirst(quotations.toReversed(), 'call'), Math.floor(room.chars / 8)));
  }
}

function measure(turn: KeptTurn | undefined, limit: number, room: Room): number {
  let chars = turn?.chars ?? 0;
  for (const { readable, files } of turn?.results ?? []) {
    chars += Math.min(readable.text.length - readable.offset, Math.max(limit, MIN_RESULT_CHARS));
    if (room.files && limit > 0) chars += files.length * FILE_CHARS;
  }
  return chars;
}
