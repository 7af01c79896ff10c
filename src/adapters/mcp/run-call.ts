import type { CallToolResult, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import type { Question } from '../../machines/outcome.js';
import type { RunDescription, RunHandle } from '../../runtime/handles/run-handle.js';
import { SignalboxError } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import { visibleData } from '../visible-data.js';
import {
  type AskingMode,
  type FormKey,
  type FormReply,
  readAnswer,
  returnForm,
  writeForm,
} from './elicitation.js';
import type { McpCaller } from './options.js';
import {
  describeProgress,
  mayAnswer,
  modelMayAnswer,
  reportEnding,
  reportQuestions,
  toToolResult,
} from './run-report.js';

/** The official client fails a call after 10 forms, and the caller would then not learn the run's id. */
const MAX_FORMS = 8;

export interface CallSettings {
  request: ServerContext;
  caller: McpCaller;
  askingMode: AskingMode | undefined;
  /** Ends the waiting, and never the run. */
  stopWaiting: AbortSignal;
  waitMs: number;
  continueTool: string;
}

/** One tool call that follows a run: it reports progress, asks the questions, and says where the run stands. */
export class RunCall {
  readonly #run: RunHandle;
  readonly #settings: CallSettings;
  /** Why the last answer to a question was refused. */
  readonly #problems = new Map<string, string>();
  /** A form was closed without an answer, so this call shows no more forms. */
  #isDismissed = false;
  #forms = 0;
  #progress = 0;
  #seq = 0;

  constructor(run: RunHandle, settings: CallSettings) {
    this.#run = run;
    this.#settings = settings;
  }

  /** Takes the answers that the calling model gave. If one is forbidden, none is taken. */
  async takeAnswers(answers: Record<string, Json>): Promise<void> {
    const { questions } = await this.#run.describe();
    const open = questions.filter(({ id }) => Object.hasOwn(answers, id));
    for (const question of open) {
      if (await modelMayAnswer(this.#settings.caller, question)) continue;
      const message = `The question "${question.id}" cannot be answered in a tool call. A person must answer it.`;
      throw new SignalboxError('forbidden', message);
    }
    // Only the checked questions are passed on. Another id could belong to an approval that is asked a moment later.
    const unknown = Object.keys(answers).find((id) => !open.some((question) => question.id === id));
    if (unknown !== undefined) {
      const ids = questions.map(({ id }) => id).join(', ') || 'none';
      throw new SignalboxError(
        'unknown-question',
        `The run has no open question "${unknown}". Open: ${ids}.`,
      );
    }
    for (const { id } of open) await this.#run.answer(id, answers[id] as Json);
  }

  /** Takes the reply to a form that an earlier round of this call returned. */
  async takeReturnedForm(form: FormKey & FormReply): Promise<void> {
    this.#forms = form.round;
    const question = (await this.#run.describe()).questions.find(({ id }) => id === form.questionId);
    if (question && (await mayAnswer(this.#settings.caller, question))) await this.#takeReply(question, form);
  }

  /** Events before the time `since` are not reported as progress. */
  async follow(since: number): Promise<CallToolResult | InputRequiredResult> {
    const { caller, request, askingMode, stopWaiting, waitMs } = this.#settings;
    const { runId } = this.#run;
    await this.#notify(`Run ${runId}`);
    for (;;) {
      const { status, questions } = await this.#run.describe();
      const question = stopWaiting.aborted ? undefined : await this.#findAskable(questions);
      if (!question) {
        // This also reports the last progress of a run that has just ended.
        await this.#relayEvents(since);
        if (status !== 'running' || stopWaiting.aborted) return this.#report();
        continue;
      }
      const round = ++this.#forms;
      const form = writeForm(
        question,
        visibleData(question, caller.inspect),
        this.#problems.get(question.id),
      );
      if (askingMode === 'result') return returnForm({ runId, questionId: question.id, round }, form);
      // If the form fails or gets no reply in time, the question stays open for a later call.
      const reply = await request.mcpReq
        .elicitInput(form, { relatedRequestId: request.mcpReq.id, signal: stopWaiting, timeout: waitMs })
        .catch((): FormReply => ({ action: 'cancel' }));
      await this.#takeReply(question, reply);
    }
  }

  async #findAskable(questions: Question[]): Promise<Question | undefined> {
    const { askingMode, caller } = this.#settings;
    if (!askingMode || this.#forms >= MAX_FORMS || this.#isDismissed) return undefined;
    for (const question of questions) if (await mayAnswer(caller, question)) return question;
    return undefined;
  }

  async #takeReply(question: Question, reply: FormReply): Promise<void> {
    try {
      const answer = readAnswer(question, reply);
      if (answer === undefined) this.#isDismissed = true;
      else await this.#run.answer(question.id, answer);
    } catch (error) {
      if (!(error instanceof SignalboxError)) throw error;
      if (error.code === 'invalid-answer') this.#problems.set(question.id, error.message);
      // The question may have been answered elsewhere, or withdrawn, while its form was open.
      else if (error.code !== 'already-answered' && error.code !== 'unknown-question') throw error;
    }
  }

  /** Returns at a new question, when the run ends or waits, or when the waiting is over. */
  async #relayEvents(since: number): Promise<void> {
    const { caller, stopWaiting } = this.#settings;
    for await (const event of this.#run.events({ after: this.#seq, abortSignal: stopWaiting })) {
      this.#seq = event.seq;
      if (event.at < since) continue;
      if (event.type === 'question.asked') return;
      const message = describeProgress(caller, event);
      if (message) await this.#notify(message);
    }
  }

  async #notify(message: string): Promise<void> {
    const { _meta, notify } = this.#settings.request.mcpReq;
    const progressToken = _meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#progress, message };
    // A client that has left cannot be told, and that is no failure of the run.
    await notify({ method: 'notifications/progress', params }).catch(() => {});
  }

  async #report(): Promise<CallToolResult> {
    const { caller } = this.#settings;
    const description = await this.#run.describe();
    const { runId, status } = description;
    if (status !== 'running' && status !== 'waiting')
      return toToolResult(reportEnding(caller, await this.#run.outcome()), status === 'failed');
    const questions = await reportQuestions(caller, description.questions);
    const next = this.#adviseNext(
      description,
      questions.some(({ answerable }) => answerable),
    );
    return toToolResult({ runId, status, ...(questions.length > 0 && { questions }), next });
  }

  #adviseNext({ status }: RunDescription, isAnswerable: boolean): string {
    const call = `call ${this.#settings.continueTool} with this runId`;
    if (isAnswerable)
      return `Ask the user the answerable questions, then ${call} and the answers by question id.`;
    if (status === 'waiting') return `The run waits for a person's answer. Tell the user, and later ${call}.`;
    return `The run has not ended. Do not start it again: ${call}.`;
  }
}
