import { clip } from '../values/clip.js';
import { groupBy } from '../values/group-by.js';
import { COORDINATOR, type Position, type RoutedOf, type RoutedSignal, signalLimits } from './signal.js';

export type Vote = RoutedOf<'signal.consensus'>;

/** The result of the votes on one topic. */
export interface Tally {
  votes: Vote[];
  /** The leading position and its supporters. */
  consensus: Vote;
  /** Present when positions differ. It blocks if none has a majority. */
  conflict?: RoutedOf<'signal.conflict'>;
}

/** Topics and positions are compared ignoring case and spacing. */
export function normalize(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, '');
}

/** Counts the votes on each topic. The ids of the resulting signals start with `idPrefix`. */
export function gatherConsensus(votes: readonly Vote[], idPrefix: string): Tally[] {
  return groupBy(votes, (vote) => normalize(vote.topic)).map((onTopic, index) => {
    const { topic } = onTopic[0];
    const sides = groupBy(onTopic, (vote) => normalize(vote.position)).sort((a, b) => b.length - a.length);
    const positions = sides.map(toPosition);
    const leading = positions[0] as Position;
    const count = ({ position, supporters }: Position) =>
      `${supporters.length} of ${onTopic.length} hold "${position}"`;
    const consensus: Vote = {
      type: 'signal.consensus',
      id: `${idPrefix}consensus${index + 1}`,
      from: COORDINATOR,
      summary: clip(`${topic}: ${count(leading)}`, signalLimits.line),
      topic,
      ...leading,
    };
    if (positions.length === 1) return { votes: onTopic, consensus };

    const conflict: Tally['conflict'] = {
      type: 'signal.conflict',
      id: `${idPrefix}conflict${index + 1}`,
      from: COORDINATOR,
      summary: clip(`Positions differ on ${topic}: ${positions.map(count).join('; ')}`, signalLimits.line),
      topic,
      evidence: positions.slice(0, signalLimits.evidenceItems).map(describePosition),
      blocking: leading.supporters.length * 2 <= onTopic.length,
      positions,
    };
    return { votes: onTopic, consensus, conflict };
  });
}

export const tallySignals = ({ consensus, conflict }: Tally): RoutedSignal[] =>
  conflict ? [consensus, conflict] : [consensus];

function toPosition(side: [Vote, ...Vote[]]): Position {
  const supporters = side.map(({ from, summary, evidence = [] }) => ({ from, summary, evidence }));
  return { position: side[0].position, supporters };
}

function describePosition({ position, supporters }: Position): string {
  return clip(`"${position}": ${supporters.map(({ from }) => from).join(', ')}`, signalLimits.evidenceLength);
}
