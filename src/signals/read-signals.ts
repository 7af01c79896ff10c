import { clip } from '../values/clip.js';
import { groupBy } from '../values/group-by.js';
import { boardOf, isActive, type SignalState } from './admit-signal.js';
import type { Vote } from './gather-consensus.js';
import { COORDINATOR, type RoutedOf, type RoutedSignal, signalLimits } from './signal.js';
import { valuesOf } from './trie.js';

/** A round's signals, sorted by what the coordinator does with them. */
export interface Reading {
  /** The active signals in order of arrival, then one summary for each sender who went past the cap. */
  heard: RoutedSignal[];
  /** Every conflict, including those past the cap and those sent before an escalation. */
  conflicts: RoutedOf<'signal.conflict'>[];
  votes: Vote[];
}

export function readSignals(state: SignalState | undefined): Reading {
  const board = boardOf(state);
  const reading: Reading = { heard: [], conflicts: [], votes: [] };
  const pastCap: RoutedSignal[] = [];
  for (const entry of valuesOf(board.slots).sort((a, b) => a.order - b.order)) {
    const { signal } = entry;
    if (signal.type === 'signal.conflict') reading.conflicts.push(signal);
    if (!isActive(board, entry)) continue;
    if (signal.type === 'signal.consensus') reading.votes.push(signal);
    else (entry.pastCap ? pastCap : reading.heard).push(signal);
  }
  reading.heard.push(...groupBy(pastCap, (signal) => signal.from).map(summarize));
  return reading;
}

function summarize(signals: [RoutedSignal, ...RoutedSignal[]]): RoutedSignal {
  const latest = signals.slice(-signalLimits.evidenceItems).map((signal) => signal.summary);
  const count = signals.length === 1 ? '1 more signal' : `${signals.length} more signals`;
  return {
    type: 'signal.attention',
    id: `${signals[0].id}+`,
    from: signals[0].from,
    to: COORDINATOR,
    summary: clip(`${count} past the route's cap, the last: ${latest.at(-1)}`, signalLimits.line),
    evidence: latest,
  };
}
