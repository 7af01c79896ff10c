import type { UIMessageChunk } from 'ai';
import type { Outcome, Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { isFile } from '../../values/file.js';
import { isRecord, type Json } from '../../values/json.js';
import { visibleData } from '../visible-data.js';
import type { Caller } from './caller.js';
import { qualifyQuestion, type Shown } from './read-chat-request.js';
import type { StreamFormat } from './stream-run.js';
import { visibleEvent, visibleQuestion, visibleReason } from './visible.js';

interface Asked {
  question: Question;
  state: 'open' | 'answered' | 'withdrawn';
  answer?: Json;
  /** The state that the client has been told of. */
  sent?: Asked['state'];
}

interface Turn {
  runId: string;
  /** Its events so far. */
  stored: RunEvent[];
  shown?: Shown;
  /** Whether the client reconnects, and so may have replies that a correction has voided since. */
  isResumed?: boolean;
  /** Called when the reader has taken the end of a turn that has ended. */
  onDelivered(): void;
}

const DONE = 'data: [DONE]\n\n';

/**
 * One turn as the AI SDK's UI message stream. Events change what the reply should be, and the client is sent the
 * difference from what it has. So a reader that connects late never sees text that was reset before it came.
 */
export class ChatReply implements StreamFormat {
  readonly headers = { 'x-vercel-ai-ui-message-stream': 'v1' };
  readonly #runId: string;
  readonly #caller: Caller;
  readonly #onDelivered: () => void;
  readonly #questions = new Map<string, Asked>();
  readonly #toolCallIds: Set<string>;
  /** The ids of the turn's messages that text was written to. */
  readonly #writtenIds = new Set<string>();
  readonly #isResumed: boolean;
  #corrections = 0;
  #outcome: Outcome | undefined;
  /** The text that the run has written since its last reset. */
  #text = '';
  #sentText: string;
  /** Whether the run has written all that the client has. After a reset, it may write the same text again. */
  #isAhead = false;
  #openTextId: string | undefined;
  #textParts = 0;
  #chunks: UIMessageChunk[] = [];

  constructor(caller: Caller, { runId, stored, shown, isResumed = false, onDelivered }: Turn) {
    this.#isResumed = isResumed;
    this.#runId = runId;
    this.#caller = caller;
    this.#onDelivered = onDelivered;
    this.#sentText = shown?.text ?? '';
    this.#toolCallIds = new Set(shown?.toolCallIds);
    for (const event of stored) this.#apply(event);
  }

  async start(): Promise<string> {
    if (this.#isResumed) this.#emptyVoidedMessages();
    this.#startMessage();
    await this.#sendQuestions();
    this.#sendText();
    return this.#flush();
  }

  async event(event: RunEvent): Promise<string> {
    this.#apply(event);
    if (event.type === 'output.delta' && this.#isAhead) this.#appendText(event.text);
    else if (event.type === 'output.delta') this.#sendText();
    else if (event.type === 'run.steered') {
      this.#discardText();
      this.#startMessage();
    } else if (!('outcome' in event)) {
      const data = await visibleEvent(event, this.#caller);
      if (data) this.#chunks.push({ type: 'data-event', data, transient: true });
    }
    await this.#sendQuestions();
    return this.#flush();
  }

  async end(): Promise<string> {
    const outcome = this.#outcome;
    if (!outcome) return this.failure();
    const { status, output } = outcome;
    if (typeof output === 'string') this.#text = output;
    if (!this.#text.startsWith(this.#sentText)) this.#discardText();
    this.#sendText();
    if (this.#openTextId) this.#chunks.push({ type: 'text-end', id: this.#openTextId });
    if (isFile(output)) {
      const { mediaType, data } = output;
      this.#chunks.push({ type: 'file', mediaType, url: `data:${mediaType};base64,${data}` });
    } else if (output !== undefined && typeof output !== 'string') {
      this.#chunks.push({ type: 'data-output', id: this.#runId, data: output });
    }
    const reason = visibleReason(outcome, this.#caller);
    const messageMetadata = { runId: this.#runId, status, reason };
    if (reason && output === undefined && status !== 'cancelled') {
      this.#chunks.push(
        { type: 'message-metadata', messageMetadata },
        { type: 'error', errorText: reason.message },
      );
    }
    this.#chunks.push({ type: 'finish', messageMetadata });
    return this.#flush() + DONE;
  }

  onEndTaken(): void {
    if (this.#outcome && this.#outcome.status !== 'waiting') this.#onDelivered();
  }

  failure(): string {
    this.#chunks = [{ type: 'error', errorText: 'The server could not read the run. Connect again.' }];
    return this.#flush() + DONE;
  }

  #apply(event: RunEvent): void {
    if ('outcome' in event) this.#outcome = event.outcome;
    switch (event.type) {
      case 'output.delta':
        this.#text += event.text;
        this.#writtenIds.add(this.#messageId);
        break;
      case 'run.steered':
      case 'output.reset':
        if (event.type === 'run.steered') this.#corrections++;
        this.#text = '';
        this.#isAhead = false;
        break;
      case 'question.asked':
        this.#questions.set(event.question.id, { question: event.question, state: 'open' });
        break;
      case 'question.answered':
        Object.assign(this.#questions.get(event.id) ?? {}, { state: 'answered', answer: event.answer });
        break;
      case 'question.withdrawn':
        Object.assign(this.#questions.get(event.id) ?? {}, { state: 'withdrawn' });
        break;
      case 'run.finished':
        for (const asked of this.#questions.values()) if (asked.state === 'open') asked.state = 'withdrawn';
    }
  }

  /**
   * Every stream of a turn uses the same message id, so a client that reads two of them shows one reply. The id
   * changes with a correction, which puts the reply after the user's new message.
   */
  get #messageId(): string {
    return this.#corrections === 0 ? this.#runId : `${this.#runId}.${this.#corrections}`;
  }

  #startMessage(messageId = this.#messageId): void {
    this.#chunks.push({
      type: 'start',
      messageId,
      messageMetadata: { runId: this.#runId, status: 'running' },
    });
  }

  /** A client that reconnects replaces a message when it starts again. */
  #emptyVoidedMessages(): void {
    for (const id of this.#writtenIds) if (id !== this.#messageId) this.#startMessage(id);
  }

  #sendText(): void {
    if (this.#sentText.startsWith(this.#text)) return;
    if (!this.#text.startsWith(this.#sentText)) this.#discardText();
    this.#appendText(this.#text.slice(this.#sentText.length));
    this.#isAhead = true;
  }

  #appendText(delta: string): void {
    if (!this.#openTextId) {
      this.#openTextId = `text-${++this.#textParts}`;
      this.#chunks.push({ type: 'start-step' }, { type: 'text-start', id: this.#openTextId });
    }
    this.#chunks.push({ type: 'text-delta', id: this.#openTextId, delta });
    this.#sentText = this.#text;
  }

  /** Version 6 of the protocol cannot take text back, so the part is marked for the page to hide. */
  #discardText(): void {
    const providerMetadata = { signalbox: { discarded: true } };
    if (this.#openTextId) this.#chunks.push({ type: 'text-end', id: this.#openTextId, providerMetadata });
    this.#openTextId = undefined;
    this.#sentText = '';
  }

  async #sendQuestions(): Promise<void> {
    for (const asked of this.#questions.values()) {
      if (asked.sent === asked.state) continue;
      asked.sent = asked.state;
      const question = await visibleQuestion(asked.question, this.#caller);
      const id = qualifyQuestion(this.#runId, question.id);
      if (question.kind === 'approval' && question.mayAnswer) this.#sendApproval(id, asked);
      else {
        const data = { ...question, runId: this.#runId, state: asked.state };
        this.#chunks.push({ type: 'data-question', id, data });
      }
    }
  }

  /** An approval needs a tool call before it. Without an output after it, the client would submit it for ever. */
  #sendApproval(toolCallId: string, { question, state, answer }: Asked): void {
    if (!this.#toolCallIds.has(toolCallId)) {
      this.#toolCallIds.add(toolCallId);
      const data = visibleData(question, this.#caller.inspects);
      const call =
        isRecord(data) && typeof data.tool === 'string' && 'input' in data
          ? { toolName: data.tool, input: data.input }
          : { toolName: 'approval', input: data ?? {} };
      const fields = { toolCallId, title: question.text, dynamic: true, providerExecuted: true };
      this.#chunks.push({ type: 'tool-input-available', ...fields, ...call });
      if (state === 'open')
        this.#chunks.push({ type: 'tool-approval-request', approvalId: toolCallId, toolCallId });
    }
    if (state === 'open') return;
    if (state === 'withdrawn')
      this.#chunks.push({ type: 'tool-output-error', toolCallId, errorText: 'The question was withdrawn.' });
    else if (answer === true || (isRecord(answer) && answer.approved === true))
      this.#chunks.push({ type: 'tool-output-available', toolCallId, output: { approved: true } });
    else this.#chunks.push({ type: 'tool-output-denied', toolCallId });
  }

  #flush(): string {
    const chunks = this.#chunks.splice(0);
    return chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('');
  }
}
