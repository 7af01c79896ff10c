import { normalize } from './gather-consensus.js';
import { type AudienceRules, selectAudience } from './select-audience.js';
import { type HoldReason, isUrgent, type RoutedSignal, type Routing, signalLimits } from './signal.js';
import { lookUp, put, type Trie, valuesOf } from './trie.js';

/** The limits on the signals of one round. */
export interface SignalRules extends AudienceRules {
  /** The most signals in a round. Urgent and suppressed signals do not count. */
  maxSignals: number;
}

declare const opaque: unique symbol;

/** The signals of one round. It is immutable and opaque: pass what `admitSignal` returns to its next call. */
export interface SignalState {
  readonly [opaque]: true;
}

interface BoardEntry {
  signal: RoutedSignal;
  order: number;
  pastCap: boolean;
}

interface Board {
  /** A sender's newest signal in each slot. A signal replaces whatever shares its slot. */
  slots: Trie<BoardEntry>;
  urgentBySender: Trie<number>;
  admitted: number;
  countedToCap: number;
  /** The order of the last escalation, which replaced every non-urgent signal before it. */
  clearedAt: number;
  lastNonUrgentAt: number;
}

const emptyBoard: Board = {
  slots: [],
  urgentBySender: [],
  admitted: 0,
  countedToCap: 0,
  clearedAt: 0,
  lastNonUrgentAt: 0,
};

export const boardOf = (state: SignalState | undefined): Board =>
  (state as unknown as Board | undefined) ?? emptyBoard;
const stateOf = (board: Board) => board as unknown as SignalState;

export const isActive = (board: Board, entry: BoardEntry): boolean =>
  entry.order > board.clearedAt || isUrgent(entry.signal);

/**
 * Decides whether a signal is suppressed, held, delivered, or delivered in place of an older one. Pass `undefined`
 * as the state for the first signal of a round.
 */
export function admitSignal(
  state: SignalState | undefined,
  signal: RoutedSignal,
  rules: SignalRules,
): Routing & { state: SignalState } {
  const board = boardOf(state);
  const slot = slotOf(signal);
  const occupant = lookUp(board.slots, slot);
  const older = occupant && isActive(board, occupant) ? occupant : undefined;
  if (older && contentOf(older.signal) === contentOf(signal))
    return { state: stateOf(board), signal, fate: 'suppressed', recipients: [] };

  const urgent = isUrgent(signal);
  const escalates = signal.type === 'signal.escalation';
  const urgentSent = urgent ? (lookUp(board.urgentBySender, signal.from) ?? 0) + 1 : 0;
  if (urgentSent > signalLimits.urgent && !escalates) return hold(board, signal, 'flood');

  const order = board.admitted + 1;
  const pastCap = !urgent && board.countedToCap >= rules.maxSignals;
  const next: Board = {
    slots: put(board.slots, slot, { signal, order, pastCap }),
    urgentBySender: urgent ? put(board.urgentBySender, signal.from, urgentSent) : board.urgentBySender,
    admitted: order,
    countedToCap: board.countedToCap + (urgent ? 0 : 1),
    clearedAt: escalates ? order : board.clearedAt,
    lastNonUrgentAt: urgent ? board.lastNonUrgentAt : order,
  };
  if (signal.type === 'signal.consensus') return hold(next, signal, 'consensus');
  if (pastCap) return hold(next, signal, 'past-cap');

  const { recipients, held } = selectAudience(signal, rules);
  if (held) return hold(next, signal, held);
  const replaces = older !== undefined || (escalates && board.lastNonUrgentAt > board.clearedAt);
  return { state: stateOf(next), signal, fate: replaces ? 'replaced' : 'delivered', recipients };
}

/** The same state without some signals. They still count toward the cap. */
export function withdrawSignals(
  state: SignalState | undefined,
  isWithdrawn: (signal: RoutedSignal) => boolean,
): SignalState {
  const board = boardOf(state);
  const left = valuesOf(board.slots).filter(({ signal }) => !isWithdrawn(signal));
  return stateOf({
    ...board,
    slots: left.reduce((slots, entry) => put(slots, slotOf(entry.signal), entry), emptyBoard.slots),
  });
}

function hold(board: Board, signal: RoutedSignal, reason: HoldReason): Routing & { state: SignalState } {
  return { state: stateOf(board), signal, fate: 'held', recipients: [], reason };
}

function slotOf(signal: RoutedSignal): string {
  const sender = `${signal.from}\n${signal.type}`;
  if (signal.type === 'signal.confidence') return sender;
  if (signal.type === 'signal.consensus') return `${sender}\n${normalize(signal.topic)}`;
  return signal.topic === undefined ? `${sender}\n\n${contentOf(signal)}` : `${sender}\n${signal.topic}`;
}

function contentOf(signal: RoutedSignal): string {
  const { summary, topic = '', to = '', evidence } = signal;
  // Every field except the evidence is a single line, so a line break can separate the fields.
  const audience = typeof to === 'string' ? to : to.toSorted().join('\r');
  return `${summary}\n${topic}\n${audience}\n${ownFieldOf(signal)}\n${evidence?.length ? JSON.stringify(evidence) : ''}`;
}

function ownFieldOf(signal: RoutedSignal): unknown {
  switch (signal.type) {
    case 'signal.attention':
      return null;
    case 'signal.confidence':
      return signal.level;
    case 'signal.conflict':
      return signal.blocking !== false;
    case 'signal.handoff':
      return signal.confidence;
    case 'signal.escalation':
      return signal.reason;
    case 'signal.consensus':
      return signal.position;
  }
}
