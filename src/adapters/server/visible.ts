// What a caller without `inspect` sees. Each field is named here, so a field or an event that the runtime gains
// stays hidden until it is added.
import type { Outcome, Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { ListedRun } from '../../runtime/store/store.js';
import type { Reason } from '../../values/error.js';
import { visibleData } from '../visible-data.js';
import type { Caller } from './caller.js';

export function visibleSummary(run: ListedRun, caller: Caller): object {
  if (caller.inspects) return run;
  const { runId, team, title, status, stalled, thread, metadata, createdAt, updatedAt } = run;
  return { runId, team, title, status, stalled, thread, metadata, createdAt, updatedAt };
}

export async function visibleQuestion(question: Question, caller: Caller) {
  const { id, kind, text, path, schema } = question;
  const data = visibleData(question, caller.inspects);
  const mayAnswer = await caller.mayAnswer(question);
  return { id, kind, text, path, mayAnswer, ...((mayAnswer || caller.inspects) && { data, schema }) };
}

export function visibleQuestions(questions: Question[], caller: Caller) {
  return Promise.all(questions.map((question) => visibleQuestion(question, caller)));
}

/** A reason's message can quote a digest, a signal or what a specialist threw. */
export function visibleReason({ status, reason }: Outcome, caller: Caller): Reason | undefined {
  if (!reason || caller.inspects) return reason;
  return { code: reason.code, message: `The run ended as ${status} (${reason.code}).` };
}

async function visibleOutcome(outcome: Outcome, caller: Caller): Promise<object> {
  const { runId, status, route, output } = outcome;
  return {
    ...(caller.inspects ? outcome : { runId, status, route, output }),
    reason: visibleReason(outcome, caller),
    questions: await visibleQuestions(outcome.questions, caller),
  };
}

/** Nothing if the caller may not see the event at all. */
export async function visibleEvent(event: RunEvent, caller: Caller): Promise<object | undefined> {
  const { type, runId, seq, at, path } = event;
  const shared = caller.inspects ? event : { type, runId, seq, at, path };
  if (event.type === 'question.asked')
    return { ...shared, question: await visibleQuestion(event.question, caller) };
  if (event.type === 'run.waiting' || event.type === 'run.finished')
    return { ...shared, outcome: await visibleOutcome(event.outcome, caller) };
  if (caller.inspects) return event;
  const fields = visibleFields(event);
  return fields && { ...shared, ...fields };
}

function visibleFields(event: RunEvent): object | undefined {
  if (event.type === 'question.answered' || event.type === 'question.withdrawn') return { id: event.id };
  // What happens inside a nested team is part of one specialist's work.
  if (event.path.length > (event.type.startsWith('delegation.') ? 1 : 0)) return undefined;
  switch (event.type) {
    case 'run.started':
      return { team: event.team, ticket: event.ticket, attachments: event.attachments, route: event.route };
    case 'run.resumed':
      return { team: event.team };
    case 'run.steered':
    case 'output.delta':
      return { text: event.text };
    case 'output.reset':
      return {};
    case 'phase.changed':
      return { phase: event.phase };
    case 'route.changed':
      return { from: event.from, to: event.to };
    case 'delegation.started':
      return { id: event.id, specialist: event.specialist, route: event.route };
    case 'delegation.reused':
    case 'delegation.finished': {
      const { id, specialist, status, superseded } = event.result;
      return { result: { id, specialist, status, superseded } };
    }
    default:
      return undefined;
  }
}
