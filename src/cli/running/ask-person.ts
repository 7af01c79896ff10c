import { createInterface } from 'node:readline';
import type { Outcome, Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { SignalboxError } from '../../values/error.js';
import { abbreviateFile } from '../../values/file.js';
import { fingerprint, type Json } from '../../values/json.js';
import { readAnswer } from '../input/read-answer.js';
import { print, printStyled } from '../print.js';
import { describeQuestion } from '../view/describe-outcome.js';
import { line, paint } from '../view/style.js';

const HINT = 'y or n, JSON, or text. Ctrl-D leaves it for later.';

/**
 * Asks until the run accepts an answer, and returns the outcome.
 * Returns `undefined` if the person ends the input, or `stopped` resolves first.
 */
export async function askPerson(
  question: Question,
  answerWith: (answer: Json) => Promise<Outcome>,
  stopped: Promise<void>,
): Promise<Outcome | undefined> {
  printStyled(['', ...describeQuestion(question), paint.dim(`  ${HINT}`)]);
  for (let typed = await readLine(stopped); typed !== undefined; typed = await readLine(stopped)) {
    let refusal: string | undefined;
    // Only the run knows the schema. So "no" or "42" is tried as a value first, and then as text.
    for (const answer of new Set(typed === '' ? [] : [interpret(typed), typed])) {
      try {
        return await answerWith(answer);
      } catch (error) {
        if (!(error instanceof SignalboxError && error.code === 'invalid-answer')) throw error;
        refusal ??= error.message;
      }
    }
    if (refusal) printStyled([paint.red(`  ${line(refusal)}`)]);
  }
  return undefined;
}

interface WaitingRun {
  resume(answers: Record<string, Json>): Promise<Outcome>;
  readEvents(): Promise<RunEvent[]>;
}

/**
 * Resumes the run with the answer. While the prompt was open, another process may have closed the question. The
 * person is then told what became of it, and the run goes on without this answer.
 */
export async function answerUnlessClosed({ id }: Question, answer: Json, run: WaitingRun): Promise<Outcome> {
  const findClosing = async () =>
    (await run.readEvents()).find(
      (event) =>
        event.type === 'run.finished' ||
        ((event.type === 'question.answered' || event.type === 'question.withdrawn') && event.id === id),
    );
  const tell = (closing: RunEvent) =>
    printStyled([paint.yellow(`  ${line(describeClosing(id, closing))} Your answer was not used.`)]);

  const earlier = await findClosing();
  if (earlier) {
    tell(earlier);
    return run.resume({});
  }
  // Another answer can still get in first, between the read above and this resume.
  const [resumed] = await Promise.allSettled([run.resume({ [id]: answer })]);
  const closing = await findClosing().catch(() => undefined);
  const hasLost =
    closing?.type === 'question.answered' && fingerprint(closing.answer) !== fingerprint(answer);
  if (hasLost) tell(closing);
  if (resumed.status === 'fulfilled') return resumed.value;
  if (hasLost) return run.resume({});
  throw resumed.reason;
}

function describeClosing(id: string, closing: RunEvent): string {
  if (closing.type === 'question.answered')
    return `The question ${id} was already answered elsewhere, with ${JSON.stringify(closing.answer, abbreviateFile)}.`;
  return `The question ${id} is no longer open: the run was changed or ended elsewhere.`;
}

function interpret(typed: string): Json {
  return /^(y|yes|n|no)$/i.test(typed) ? /^y/i.test(typed) : readAnswer(typed);
}

function readLine(stopped: Promise<void>): Promise<string | undefined> {
  if (process.stdin.readableEnded) return Promise.resolve(undefined);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise<string | undefined>((resolve) => {
    terminal.once('close', () => resolve(undefined));
    void stopped.then(() => resolve(undefined));
    // While a line is read, the terminal sends Ctrl-C as a key and not as a signal.
    terminal.once('SIGINT', () => {
      print('');
      process.emit('SIGINT');
      terminal.close();
    });
    terminal.question(paint.magenta('> '), (typed) => resolve(typed.trim()));
  }).finally(() => terminal.close());
}
