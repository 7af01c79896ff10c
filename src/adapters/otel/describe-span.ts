import type { Attributes } from '@opentelemetry/api';
import type { Outcome, Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { CallInfo, StepInfo } from '../../runtime/functions.js';
import { type Reason, SignalboxError, toReason } from '../../values/error.js';
import { abbreviateFile } from '../../values/file.js';
import { isRecord } from '../../values/json.js';
import type { Usage } from '../../values/usage.js';

/** What a span is told. `content` holds what people and models wrote, and is recorded only on request. */
export interface Facts {
  attributes: Attributes;
  content?: () => Attributes;
  failure?: Reason | undefined;
}

/** How a span starts. A sampler sees only this, so it holds every name. */
export interface SpanStart extends Facts {
  name: string;
}

export function describeWorkflow(team: string | undefined): SpanStart {
  return operation('invoke_workflow', team, { 'gen_ai.workflow.name': team });
}

export function describeDelegation(id: string, specialist: string | undefined): SpanStart {
  return operation('invoke_agent', specialist, {
    'gen_ai.agent.name': specialist,
    'signalbox.delegation.id': id,
  });
}

export function describeCall(call: CallInfo): SpanStart {
  const agent = agentOf(call);
  return operation(call.name === 'digest' ? 'plan' : call.name, agent, {
    'gen_ai.agent.name': agent,
    'signalbox.delegation.id': call.path.at(-1),
  });
}

export function describeStep({ kind, name, key, input, call }: StepInfo): SpanStart {
  const agent = { 'gen_ai.agent.name': agentOf(call) };
  if (kind === 'tool') {
    return {
      ...operation('execute_tool', name, {
        ...agent,
        'gen_ai.tool.name': name,
        'gen_ai.tool.type': 'function',
      }),
      content: () => ({ 'gen_ai.tool.call.arguments': asJson(input) }),
    };
  }
  return {
    // A key often holds a user's data, such as an order id, so only a name that was given names the span.
    name: name === key ? 'step' : `step ${name}`,
    attributes: agent,
    content: () => ({ 'signalbox.step.key': key, 'signalbox.content': asJson(input) }),
  };
}

/** A model specialist's tool reports a failure to its model as a result, in the AI SDK's form. */
export function describeToolResult(result: unknown): Facts {
  if (isRecord(result) && (result.type === 'error-text' || result.type === 'error-json'))
    return { attributes: {}, failure: { code: 'tool-failed', message: asText(result.value) ?? '' } };
  return { attributes: {}, content: () => ({ 'gen_ai.tool.call.result': asJson(result) }) };
}

/** A wait, a cancel or an interrupt aborts a function, and that is no failure of the function. */
export function describeThrown(thrown: unknown): Facts {
  if (thrown instanceof SignalboxError && thrown.code === 'aborted')
    return { attributes: { 'signalbox.reason': 'aborted' } };
  return { attributes: {}, failure: toReason(thrown, thrown instanceof Error ? thrown.name : '_OTHER') };
}

export function describeStart(event: Extract<RunEvent, { type: 'run.started' }>): Facts {
  return {
    attributes: { 'signalbox.route': event.route, 'signalbox.fork_of': event.forkOf },
    content: () => ({ 'gen_ai.input.messages': asMessages('user', event.ticket) }),
  };
}

export function describeOutcome({ status, reason, route, usage, output }: Outcome): Facts {
  return {
    attributes: {
      'signalbox.status': status,
      'signalbox.reason': reason?.code,
      'signalbox.route': route,
      ...describeTotals(usage),
    },
    failure: status === 'failed' ? reason : undefined,
    content: () => ({ 'gen_ai.output.messages': asMessages('assistant', output) }),
  };
}

export function describeResult({ status, error, confidence, usage, digest, output }: Result): Facts {
  return {
    attributes: {
      'signalbox.status': status,
      'signalbox.reason': error?.code,
      'signalbox.confidence': confidence,
      ...describeTotals(usage),
    },
    failure: status === 'failed' ? error : undefined,
    content: () => ({
      'gen_ai.input.messages': asMessages('user', digest),
      'gen_ai.output.messages': asMessages('assistant', output),
    }),
  };
}

/** The events that are worth a span event. */
export function describeEvent(event: RunEvent): Facts | undefined {
  const facts = (attributes: Attributes, content?: unknown): Facts => ({
    attributes,
    content: () => ({ 'signalbox.content': asJson(content) }),
  });
  switch (event.type) {
    case 'digest.accepted': {
      const { id, substance, thin, digest } = event;
      return facts(
        { 'signalbox.delegation.id': id, 'signalbox.substance': substance, 'signalbox.thin': thin },
        digest,
      );
    }
    case 'digest.rejected':
      return facts({ 'signalbox.rejections': event.rejections.map(({ code }) => code) }, event.rejections);
    case 'signal.routed': {
      const { signal, fate, recipients } = event;
      return facts(
        { 'signalbox.signal': signal.type, 'signalbox.fate': fate, 'signalbox.recipients': recipients },
        signal,
      );
    }
    case 'route.changed':
      return facts({ 'signalbox.route': event.to }, event.reason);
    case 'delegation.retrying':
      return facts({ 'signalbox.attempt': event.attempt, 'signalbox.reason': event.error.code }, event.error);
    case 'delegation.reused': {
      const { id, specialist, output } = event.result;
      return facts({ 'signalbox.delegation.id': id, 'gen_ai.agent.name': specialist }, output);
    }
    case 'question.asked':
      return facts({ 'signalbox.question.id': event.question.id }, event.question);
    case 'question.answered':
      return facts({ 'signalbox.question.id': event.id }, event.answer);
    default:
      return undefined;
  }
}

/** Backends add up `gen_ai.usage` over a trace, so totals that include other spans have other names. */
function describeTotals({ inputTokens, outputTokens, cost }: Usage): Attributes {
  return {
    'signalbox.total.input_tokens': inputTokens,
    'signalbox.total.output_tokens': outputTokens,
    'signalbox.total.cost': cost,
  };
}

function operation(name: string, subject: string | undefined, attributes: Attributes): SpanStart {
  return {
    name: subject ? `${name} ${subject}` : name,
    attributes: { 'gen_ai.operation.name': name, ...attributes },
  };
}

function agentOf({ name, team, specialist }: CallInfo): string {
  return name === 'execute' && specialist ? specialist : team;
}

function asJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value, abbreviateFile);
  } catch {
    // A step's result is checked only after its span has ended, and that check gives the clearer error.
    return undefined;
  }
}

function asText(value: unknown): string | undefined {
  const shown = abbreviateFile('', value);
  return typeof shown === 'string' ? shown : asJson(shown);
}

function asMessages(role: 'user' | 'assistant', value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const parts = [{ type: 'text', content: asText(value) }];
  return JSON.stringify([{ role, parts, ...(role === 'assistant' && { finish_reason: 'stop' }) }]);
}
