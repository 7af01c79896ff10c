import type { Budget } from '../../machines/budget.js';
import type { Conflict, Result } from '../../machines/outcome.js';
import type { Task } from '../../machines/task.js';
import type { KnowledgeEntry } from '../../recall/knowledge.js';
import type { RoutedSignal } from '../../signals/signal.js';
import type { Usage } from '../../values/usage.js';
import { paragraphs, quote, quoteAll, rarestFirst, section } from './quote-data.js';

/** Characters that each kind of material may take in one prompt. */
export const caps = {
  results: 40_000,
  attachments: 12_000,
  excerpt: 1_000,
  actions: 8_000,
  signals: 8_000,
  conflicts: 8_000,
  recall: 4_000,
  history: 32_000,
  message: 8_000,
} as const;

/** The ticket, its corrections and the constraints are the caller's own instructions, so they are neither quoted nor cut. */
export function describeTask({ ticket, corrections = [], constraints, history = [] }: Task): string {
  return paragraphs(
    quoteHistory(history),
    section('Ticket', ticket),
    section("The user's later corrections, which overrule the ticket", corrections),
    section('Constraints', constraints),
  );
}

/** The newest messages that fit. */
function quoteHistory(history: Task['history']): string {
  let characters = 0;
  const firstLeftOut = history.findLastIndex(({ text }) => {
    characters += Math.min(text.length, caps.message);
    return characters > caps.history;
  });
  const quotations = history.slice(firstLeftOut + 1).map(({ role, text, status, attachments }) => {
    const source = {
      message: role,
      turn: status === 'completed' ? undefined : status,
      attachments: attachments?.join(', '),
    };
    return quote({ source, value: text }, caps.message);
  });
  return section('The conversation before this ticket, which no specialist sees', quotations.join('\n'));
}

export function quoteAttachments({ attachments }: Task): string {
  const quotations = Object.entries(attachments).map(([name, value]) => ({
    source: { attachment: name },
    value,
  }));
  return section('Attachments', quoteAll(quotations, caps.attachments, caps.excerpt));
}

export function quoteResults(results: Result[], cap: number): string {
  const quotations = standing(results).map((result) => ({
    source: {
      result: result.id,
      from: result.specialist === result.id ? undefined : result.specialist,
      for: result.digest.handoff.deliverable,
      status: result.status === 'done' ? undefined : result.status,
      confidence: result.confidence,
      unmet: result.unmet?.join('; ') || undefined,
      stale: result.stale && 'an input has since been redone',
    },
    value: result.status === 'done' ? result.output : result.error.message,
  }));
  return section('Results', quoteAll(quotations, cap));
}

/** Superseded work is included, because what it did still happened. */
export function quoteActions(results: Result[]): string {
  const quotations = results.flatMap(({ id, status, superseded, actions = [] }) =>
    actions.map(({ name, unfinished, ...value }) => ({
      source: {
        action: name,
        by: id,
        delegation: superseded ? 'superseded' : status,
        unfinished: unfinished && 'it may have happened',
      },
      value,
    })),
  );
  return section(
    'Actions already taken, which must not be done twice',
    quoteAll(rarestFirst(quotations, 'action'), caps.actions),
  );
}

export function describeSpending(usage: Usage, budget: Budget): string {
  const round = (amount: number) => Number(amount.toPrecision(3));
  const limits = [
    budget.totalTokens !== undefined && `${budget.totalTokens} tokens`,
    budget.cost !== undefined && `a cost of ${budget.cost}`,
    budget.timeMs !== undefined && `${budget.timeMs / 1000} seconds`,
    budget.delegations !== undefined && `${budget.delegations} delegations`,
  ].filter(Boolean);
  const cost = usage.cost > 0 ? ` at a cost of ${round(usage.cost)}` : '';
  const spent = `The run has spent ${usage.totalTokens} tokens${cost}.`;
  if (limits.length > 0)
    return `${spent} Its whole budget is ${limits.join(', ')}: plan within what is left.`;
  return usage.totalTokens > 0 || cost ? spent : '';
}

/** Newest first, so that it is the oldest that a cap leaves out. */
export function quoteSignals(signals: RoutedSignal[]): string {
  const quotations = signals.toReversed().map(({ id: _id, to: _to, type, from, ...value }) => ({
    source: { signal: type.replace('signal.', ''), from },
    value,
  }));
  return section('Signals, newest first', quoteAll(quotations, caps.signals));
}

export function quoteConflicts(conflicts: Conflict[]): string {
  const quotations = standing(conflicts).map(
    ({ from, decision, blocking, topic, summary, evidence, positions }) => ({
      source: { conflict: decision === undefined ? 'undecided' : 'decided', from },
      value: { decision, blocking, topic, summary, evidence, positions },
    }),
  );
  return section('Conflicts', quoteAll(quotations, caps.conflicts));
}

export function quoteRecall(recalled: KnowledgeEntry[]): string {
  const quotations = recalled.map(({ runId, approach, learnings, digest }) => ({
    source: { recall: 'an earlier run', run: runId },
    value: { approach, learnings, digest },
  }));
  return section('How similar tasks were briefed before', quoteAll(quotations, caps.recall));
}

export function standing<Item extends { superseded?: boolean }>(items: Item[]): Item[] {
  return items.filter((item) => !item.superseded);
}
