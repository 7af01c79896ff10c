import { diffWordsWithSpace } from 'diff';
import { memo, type ReactNode, useMemo } from 'react';
import { clip } from '../../../src/values/clip.js';
import { statusOfRun } from '../../status-of-run.js';
import { toFragment } from '../../viewer/protocol.js';
import { useRun } from '../hooks/use-run.js';
import { type Compared, changedFields, compareRuns, resultOf } from '../model/compare-runs.js';
import { directionOf, revealOverrides } from '../model/direction.js';
import { formatDuration, formatUsage, formatValue } from '../model/format.js';
import { workingTime } from '../model/place-steps.js';
import { statusOf, type Work } from '../model/read-lanes.js';
import { isOpen, type Run, readRun } from '../model/read-run.js';
import { Fold, Section, Status, Tag, Text, Value } from './parts.js';
import { WorkLink } from './work-link.js';

/** Past these limits two texts are shown whole, with nothing marked. */
const DIFF_LIMITS = { characters: 20_000, edits: 1000 };
const FEW = 3;

/** A fork beside its origin. */
export const Comparison = memo(({ fork, originId }: { fork: Run; originId: string }) => {
  const { value } = useRun({ runId: originId, scope: fork.summary.scope });
  const update = value?.update;
  const origin = useMemo(() => update && readRun(update.summary, update.events), [update]);
  if (!value) return null;
  if (!origin)
    return (
      <Section name="Fork">
        <div className="card output">
          <Text className="quiet" text={`Its origin, ${originId}, is no longer in the store.`} />
          {fork.output !== undefined && <Value value={fork.output} />}
        </div>
      </Section>
    );

  const compared = compareRuns(origin, fork);
  const kept = compared.filter(({ fate }) => fate === 'kept');
  const changed = compared.filter(({ fate }) => fate !== 'kept');
  return (
    <Section name="Fork">
      <div className="card comparison">
        <div className="sides heads">
          <Head run={origin}>
            <a href={toFragment(origin.summary)}>
              Origin <Text text={clip(originId, 24)} />
            </a>
          </Head>
          <Head run={fork}>This fork</Head>
        </div>
        <Difference
          name="Output"
          before={formatValue(origin.output)}
          after={isOpen(fork.summary) && fork.output === undefined ? undefined : formatValue(fork.output)}
        />
        {changed.map((work) => (
          <Changed
            key={work.id}
            compared={work}
            startsOpen={work.fate === 'edited' || changed.length <= FEW}
          />
        ))}
        {kept.length > 0 && (
          <p className="kept">
            <span className="quiet">Kept, at no cost:</span>
            {kept.map(({ id, after }) => after && <WorkLink key={id} work={after} />)}
          </p>
        )}
      </div>
    </Section>
  );
});

function Head({ run: { summary, events, usage }, children }: { run: Run; children: ReactNode }) {
  return (
    <div>
      <strong>{children}</strong>
      <p className="facts">
        <Status status={statusOfRun(summary)} />
        <span>{formatUsage(usage)}</span>
        <span>{formatDuration(workingTime(events))} at work</span>
      </p>
    </div>
  );
}

function Changed({
  compared: { id, before, after, fate },
  startsOpen,
}: {
  compared: Compared;
  startsOpen: boolean;
}) {
  const facts = (work: Work | undefined) =>
    work && (
      <>
        <Status status={statusOf(work)} />
        {work.result && <span>{formatUsage(work.result.usage)}</span>}
      </>
    );
  const summary = (
    <>
      <strong>
        <Text text={id} />
      </strong>{' '}
      <Tag tone={fate === 'edited' ? 'steering' : ''}>{fate}</Tag>
    </>
  );
  return (
    <Fold className="changed" summary={summary} startsOpen={startsOpen}>
      <div className="sides">
        <p className="facts">{facts(before)}</p>
        <p className="facts">
          {facts(after)}
          {after && <WorkLink work={after} text="Open" />}
        </p>
      </div>
      {before &&
        after &&
        changedFields(before, after).map((field) => <Difference key={field.name} {...field} />)}
      <Difference
        name="Result"
        before={before ? resultOf(before) : ''}
        after={after?.result && resultOf(after)}
      />
    </Fold>
  );
}

/** `after` is absent while the fork has not got that far. */
const Difference = memo(
  ({ name, before, after }: { name: string; before: string; after: string | undefined }) => {
    const changes =
      after !== undefined && before !== after && before.length + after.length <= DIFF_LIMITS.characters
        ? diffWordsWithSpace(before, after, { maxEditLength: DIFF_LIMITS.edits })
        : undefined;
    const side = (text: string, Mark: 'del' | 'ins') => {
      if (!changes) return <Value className="prose" value={text} />;
      const own = changes.filter(({ added, removed }) => (Mark === 'del' ? !added : !removed));
      return (
        <pre className="prose" dir={directionOf(text)}>
          {[...own.entries()].map(([place, { value, added, removed }]) =>
            added || removed ? <Mark key={place}>{revealOverrides(value)}</Mark> : revealOverrides(value),
          )}
        </pre>
      );
    };
    return (
      <div className="difference">
        <h3>
          {name} {before === after && <Tag>the same</Tag>}
        </h3>
        <div className={before === after ? undefined : 'sides'}>
          {before !== after && side(before, 'del')}
          {after === undefined ? <p className="quiet">Nothing yet.</p> : side(after, 'ins')}
        </div>
      </div>
    );
  },
);
