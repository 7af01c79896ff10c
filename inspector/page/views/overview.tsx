import { memo, type ReactNode } from 'react';
import { statusOfRun } from '../../status-of-run.js';
import { formatCost, formatDuration, formatMoment, formatNumber, formatPath } from '../model/format.js';
import { statusOf } from '../model/read-lanes.js';
import { eventsOf, type Run } from '../model/read-run.js';
import { Status, Tag, Value } from './parts.js';

export const Overview = memo(({ run }: { run: Run }) => {
  const { summary, events, lanes, signals, usage, outcome, openQuestions } = run;
  const works = lanes.flatMap((lane) => lane.works);
  const routes = eventsOf(events, 'run.started', 'route.changed')
    .filter(({ path }) => path.length === 0)
    .map((event) => (event.type === 'run.started' ? event.route : event.to));

  return (
    <header className="overview">
      <p className="facts">
        <Status status={statusOfRun(summary)} />
        <span>{summary.team}</span>
        <code>{summary.runId}</code>
        {summary.scope && <span>scope {summary.scope}</span>}
        <time>{formatMoment(summary.createdAt)}</time>
      </p>
      <h1>{summary.title}</h1>
      <dl className="figures">
        <Figure name="Route">{routes.join(' → ')}</Figure>
        <Figure name="Digests">
          {works.length}
          <Count of={eventsOf(events, 'digest.rejected')} word="refused" tone="bad" />
          <Count of={works.filter(({ accepted }) => accepted.thin)} word="thin" tone="warn" />
        </Figure>
        <Figure name="Done">
          {works.filter((work) => statusOf(work) === 'done').length}
          <Count of={works.filter((work) => statusOf(work) === 'failed')} word="failed" tone="bad" />
        </Figure>
        <Figure name="Signals">
          {formatNumber(signals.length)}
          <Count of={signals.filter(({ fate }) => fate === 'suppressed')} word="suppressed" />
          <Count of={signals.filter(({ fate }) => fate === 'held')} word="held" />
        </Figure>
        <Figure name="Time">{formatDuration(summary.updatedAt - summary.createdAt)}</Figure>
        <Figure name="Tokens">{formatNumber(usage.totalTokens)}</Figure>
        {usage.cost > 0 && <Figure name="Cost">{formatCost(usage.cost)}</Figure>}
      </dl>
      {eventsOf(events, 'run.steered').map(({ seq, text }) => (
        <p className="notice steering" key={seq}>
          <strong>Correction:</strong> {text}
        </p>
      ))}
      {summary.stalled && (
        <p className="notice stalled">
          No process holds this run. To go on, use <code>signalbox resume</code> or <code>supervise()</code>.
        </p>
      )}
      {outcome?.reason && (
        <p className={`notice ${outcome.status}`}>
          <code>{outcome.reason.code}</code> {outcome.reason.message}
        </p>
      )}
      {openQuestions.map(({ id, path, text, data }) => (
        <article className="notice question" key={id} aria-label="Open question">
          <p className="quiet">
            {formatPath(path)} asks, as <code>{id}</code>. Answer with <code>signalbox answer</code> or{' '}
            <code>team.resume()</code>.
          </p>
          <strong>{text}</strong>
          {data !== undefined && <Value value={data} />}
        </article>
      ))}
    </header>
  );
});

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
