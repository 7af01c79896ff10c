import type { RoutedOf, Supporter } from '../../../src/signals/signal.js';
import { formatCount, formatPath } from '../model/format.js';
import type { PlacedConflict } from '../model/read-conflicts.js';
import type { Run } from '../model/read-run.js';
import { Fold, Lines, Tag, Text } from './parts.js';

const FEW = 4;

export function Disputes({ conflicts }: { conflicts: PlacedConflict[] }) {
  const isFew = conflicts.length <= FEW;
  const list = conflicts.map((conflict) => (
    <Dispute key={conflict.id} conflict={conflict} startsOpen={isFew} />
  ));
  if (isFew) return list;
  const decided = conflicts.filter(({ decision }) => decision).length;
  return (
    <Fold
      className="disputes"
      summary={`${formatCount(conflicts.length, 'conflict')}, ${decided} decided`}
      startsOpen={conflicts.length <= 4 * FEW}
    >
      {list}
    </Fold>
  );
}

function Dispute({ conflict, startsOpen }: { conflict: PlacedConflict; startsOpen: boolean }) {
  const { from, path, summary, evidence, positions, blocking, decision, superseded } = conflict;
  const standing = decision ? 'decided' : superseded ? 'superseded' : 'undecided';
  const heading = (
    <>
      <span className="signal conflict">conflict</span>
      <Text className="claim" text={summary} />
      <Text className="quiet" text={path.length > 0 ? formatPath(path) : from} />
      {blocking && standing !== 'superseded' && <Tag>blocking</Tag>}
      <Tag tone={decision ? 'good' : blocking && !superseded ? 'bad' : ''}>{standing}</Tag>
    </>
  );
  const sides = positions?.map(
    ({ position, supporters }) => `${position}: ${supporters.map((one) => one.from).join(', ')}`,
  );
  return (
    <Fold className="card dispute" summary={heading} startsOpen={startsOpen}>
      <Lines lines={sides ?? evidence} />
      {decision && (
        <p>
          <strong>Decision:</strong> <Text text={decision} />
        </p>
      )}
    </Fold>
  );
}

/** A card for each topic on which several specialists agreed. */
export function Agreements({ signals }: { signals: Run['signals'] }) {
  const cards = signals.flatMap(({ seq, signal, path }) =>
    signal.type === 'signal.consensus' && signal.supporters && signal.supporters.length > 1
      ? [<Agreement key={seq} signal={signal} supporters={signal.supporters} path={path} />]
      : [],
  );
  if (cards.length <= FEW) return cards;
  return (
    <Fold className="disputes" summary={`Consensus on ${formatCount(cards.length, 'topic')}`}>
      {cards}
    </Fold>
  );
}

interface AgreementProps {
  signal: RoutedOf<'signal.consensus'>;
  supporters: Supporter[];
  path: string[];
}

function Agreement({ signal, supporters, path }: AgreementProps) {
  const heading = (
    <>
      <span className="signal consensus">consensus</span>
      <Text className="claim" text={signal.summary} />
      {path.length > 0 && <Text className="quiet" text={formatPath(path)} />}
    </>
  );
  return (
    <Fold className="card dispute agreement" summary={heading}>
      <Lines
        lines={supporters.map(({ from, summary, evidence }) =>
          [`${from}: ${summary}`, ...evidence].join('\n'),
        )}
      />
    </Fold>
  );
}
