import type { RunEvent } from '../../../src/machines/run-event.js';
import { revealOverrides } from './direction.js';
import { formatCount, formatDuration, formatPath, formatValue, kindOf } from './format.js';

/** An event in one line. */
export const describeEvent = (event: RunEvent): string => revealOverrides(describe(event));

function describe(event: RunEvent): string {
  const who = formatPath(event.path);
  switch (event.type) {
    case 'run.started':
      return `The run starts on the ${event.route} route`;
    case 'run.resumed':
      return 'The run is resumed';
    case 'run.steered':
      return `The user steers the run: ${event.text}`;
    case 'phase.changed':
      return `${who} is ${event.phase}`;
    case 'route.changed':
      return `${who} moves from ${event.from} to ${event.to}: ${event.reason}`;
    case 'knowledge.recalled':
      return `${who} recalls ${formatCount(event.entries.length, 'earlier digest')}`;
    case 'digest.rejected':
      return `The gate refuses a plan of ${who}: ${event.rejections[0]?.message}`;
    case 'digest.accepted':
      return `The gate accepts ${event.thin ? 'a thin' : 'the'} digest for ${event.id}`;
    case 'delegation.started':
      return `${who} starts`;
    case 'delegation.retrying':
      return `${who} tries again in ${formatDuration(event.delayMs)}: ${event.error.message}`;
    case 'delegation.finished':
      return [`${who} ends ${event.result.status}`, event.result.error?.message].filter(Boolean).join(': ');
    case 'delegation.reused':
      return `${who} is kept from the origin`;
    case 'output.delta':
      return `The answer goes on: ${event.text}`;
    case 'output.reset':
      return 'The answer so far is taken back';
    case 'signal.routed':
      return `${event.signal.from} signals ${kindOf(event.signal)} (${event.fate}): ${event.signal.summary}`;
    case 'conflict.arbitrated':
      return `${who} ${event.conflict.decision ? `decides: ${event.conflict.decision}` : 'cannot decide a conflict'}`;
    case 'question.asked':
      return `${who} asks: ${event.question.text}`;
    case 'question.answered':
      return `${who} gets the answer ${formatValue(event.answer)}`;
    case 'question.withdrawn':
      return `${who} withdraws the question ${event.id}`;
    case 'input.refused':
      return event.error.message;
    case 'run.waiting':
      return 'The run waits for a person';
    case 'run.finished':
      return `The run ends ${event.outcome.status}`;
    default:
      return `${who}: ${event.type}`;
  }
}
