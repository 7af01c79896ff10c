import { memo, type ReactNode, useEffect, useState } from 'react';
import type { Usage } from '../../../src/values/usage.js';
import { statusOfRun } from '../../status-of-run.js';
import { useRead } from '../hooks/use-polling.js';
import { directionOf, revealOverrides } from '../model/direction.js';
import { formatCost, formatDuration, formatMoment, formatNumber } from '../model/format.js';
import { refusedDrafts } from '../model/read-briefings.js';
import { fallsShort, statusOf } from '../model/read-lanes.js';
import { eventsOf, isLive, type Run } from '../model/read-run.js';
import { Controls } from './controls.js';
import { Status, Tag, Text } from './parts.js';
import { Questions } from './questions.js';
import { troublesOf, WorkLink, WorkTags } from './work-link.js';

const CLOCK_MS = 200;
const NAMED_SHORTFALLS = 5;

export const Overview = memo(({ run }: { run: Run }) => {
  const { summary, events, works, signals, usage } = run;
  const standing = works.filter(({ superseded }) => !superseded);
  const routes = eventsOf(events, 'run.started', 'route.changed')
    .filter(({ path }) => path.length === 0)
    .map((event) => (event.type === 'run.started' ? event.route : event.to));

  return (
    <header className="overview">
      <p className="facts">
        <span role="status">
          <Status status={statusOfRun(summary)} />
        </span>
        <Text text={summary.team} />
        <code>
          <Text text={summary.runId} />
        </code>
        {summary.scope && (
          <span>
            scope <Text text={summary.scope} />
          </span>
        )}
        <time>{formatMoment(summary.createdAt)}</time>
      </p>
      <h1 dir={directionOf(summary.title)}>{revealOverrides(summary.title)}</h1>
      <dl className="figures">
        <Figure name="Route">{routes.join(' → ')}</Figure>
        <Figure name="Digests">
          {works.length}
          <Count of={eventsOf(events, 'digest.rejected').flatMap(refusedDrafts)} word="refused" tone="bad" />
          <Count of={works.filter(({ accepted }) => accepted.thin)} word="thin" tone="warn" />
        </Figure>
        <Figure name="Done">
          {standing.filter((work) => statusOf(work) === 'done').length}
          <Count of={standing.filter(({ result }) => result?.reused)} word="reused" />
          <Count of={standing.filter((work) => statusOf(work) === 'failed')} word="failed" tone="bad" />
          <Count of={standing.filter(({ stale }) => stale)} word="stale" tone="warn" />
          <Count of={works.filter(({ superseded }) => superseded)} word="superseded" />
        </Figure>
        <Figure name="Signals">
          {formatNumber(signals.length)}
          <Count of={signals.filter(({ fate }) => fate === 'suppressed')} word="suppressed" />
          <Count of={signals.filter(({ fate }) => fate === 'held')} word="held" />
        </Figure>
        <Elapsed run={run} />
        {summary.status === 'running' ? <SpentSoFar run={run} /> : <Spent usage={usage} />}
      </dl>
      <Controls run={run} />
      {eventsOf(events, 'run.steered').map(({ seq, text }) => (
        <p className="notice steering" key={seq}>
          <strong>Correction:</strong> <Text text={text} />
        </p>
      ))}
      <Shortfall run={run} />
      <Questions run={run} />
    </header>
  );
});

function Elapsed({ run: { summary } }: { run: Run }) {
  const [now, setNow] = useState(0);
  const live = isLive(summary);
  useEffect(() => {
    if (!live) return;
    const timer = setInterval(() => setNow(Date.now()), CLOCK_MS);
    return () => clearInterval(timer);
  }, [live]);
  return (
    <Figure name="Time">
      {formatDuration(Math.max(live ? now : 0, summary.updatedAt) - summary.createdAt)}
    </Figure>
  );
}

function SpentSoFar({ run: { summary, usage } }: { run: Run }) {
  const { value } = useRead<Usage>(
    'usage',
    { run: summary.runId, scope: summary.scope },
    { live: isLive(summary) },
  );
  return <Spent usage={value && value.totalTokens >= usage.totalTokens ? value : usage} />;
}

const Spent = ({ usage }: { usage: Usage }) => (
  <>
    <Figure name="Tokens">{formatNumber(usage.totalTokens)}</Figure>
    {usage.cost > 0 && <Figure name="Cost">{formatCost(usage.cost)}</Figure>}
  </>
);

/** Why the run did not complete, with the delegations to look at. */
function Shortfall({ run: { outcome, works } }: { run: Run }) {
  if (!outcome?.reason) return null;
  const { status, reason } = outcome;
  const short = status === 'cancelled' ? [] : works.filter(fallsShort);
  // These reasons only list the delegations, as the lines below do.
  const isList = short.length > 0 && ['below-bar', 'all-failed'].includes(reason.code);
  return (
    <div className={`notice shortfall ${status}`}>
      <p>
        <code>{reason.code}</code> <Text text={isList ? 'This work fell short:' : reason.message} />
      </p>
      {short.slice(0, NAMED_SHORTFALLS).map((work) => (
        <p key={work.from}>
          <WorkLink work={work} />{' '}
          {statusOf(work) === 'done' ? <WorkTags work={work} /> : <Status status={statusOf(work)} />}{' '}
          <Text
            className="clamped"
            text={troublesOf({ ...work, retries: [] }).join('\n') || 'Its confidence is low.'}
          />
        </p>
      ))}
      {short.length > NAMED_SHORTFALLS && (
        <p className="quiet">Results has {formatNumber(short.length - NAMED_SHORTFALLS)} more.</p>
      )}
    </div>
  );
}

const Figure = ({ name, children }: { name: string; children: ReactNode }) => (
  <div>
    <dt>{name}</dt>
    <dd>{children}</dd>
  </div>
);

const Count = ({ of, word, tone }: { of: unknown[]; word: string; tone?: string }) =>
  of.length > 0 && (
    <Tag tone={tone}>
      {formatNumber(of.length)} {word}
    </Tag>
  );
