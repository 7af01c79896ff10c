import { memo } from 'react';
import { describeEvent } from '../model/describe-event.js';
import { formatDuration, formatPath } from '../model/format.js';
import { type Lane, laneKey, type Span, statusOf } from '../model/read-lanes.js';
import { eventsOf, type Run } from '../model/read-run.js';

/** Where things go on the timeline. */
export interface Grid {
  width: number;
  height: number;
  row: number;
  xs: number[];
  /** The position of a step, or the right edge if no step is given. */
  x(step: number | undefined): number;
  y(path: readonly string[]): number;
}

/** The times and the band of routes. */
export const HEAD_HEIGHT = 50;
const ROUTE_Y = 35;
const TICK_GAP = 110;
const LETTER_WIDTH = 6;

const MARKS = {
  'digest.rejected': ['×', 'bad'],
  'route.changed': ['↓', 'route'],
  'delegation.retrying': ['↻', 'warn'],
  'question.asked': ['?', 'warn'],
  'conflict.arbitrated': ['=', 'plain'],
  'run.resumed': ['▸', 'resumed'],
  'run.steered': ['!', 'steering'],
  'delegation.reused': ['✓', 'plain'],
} as const;

/** The parts of the timeline that are the same at every step. */
export const Tracks = memo(({ run: { events, lanes }, grid }: { run: Run; grid: Grid }) => {
  const routes = eventsOf(events, 'run.started', 'route.changed').filter(({ path }) => path.length === 0);
  const marks = eventsOf(events, ...(Object.keys(MARKS) as (keyof typeof MARKS)[]));
  return (
    <>
      {chooseTicks(events, grid).map(({ step, label }) => (
        <g className="tick" key={step} transform={`translate(${grid.x(step)})`}>
          <line y1={6} y2={grid.height} />
          <text x={5} y={17}>
            {label}
          </text>
        </g>
      ))}
      {routes.map((event, index) => {
        const route = event.type === 'run.started' ? event.route : event.to;
        const span = { from: event.step, to: routes[index + 1]?.step };
        return (
          <SpanBar
            key={event.seq}
            {...{ grid, span }}
            y={ROUTE_Y}
            height={18}
            kind={`route ${route}`}
            label={route}
            title={describeEvent(event)}
          />
        );
      })}
      {lanes.map((lane) => (
        <Track
          key={lane.key}
          lane={lane}
          grid={grid}
          marks={marks.filter(({ path }) => laneKey(path) === lane.key).map(({ step }) => step)}
        />
      ))}
      {marks.map((event) => (
        <g
          key={event.seq}
          className={`mark ${MARKS[event.type][1]}`}
          transform={`translate(${grid.x(event.step)} ${grid.y(event.path)})`}
        >
          <title>{describeEvent(event)}</title>
          <rect x={-7} y={-7} width={14} height={14} rx={4} />
          <text>{MARKS[event.type][0]}</text>
        </g>
      ))}
    </>
  );
});

/** The axis is not linear, so each tick stands at an event and tells that event's time. */
function chooseTicks(events: Run['events'], grid: Grid): { step: number; label: string }[] {
  const ticks: { step: number; label: string }[] = [];
  for (const [step, { at }] of events.entries()) {
    const last = ticks.at(-1);
    const hasRoom =
      !last || (grid.x(step) - grid.x(last.step) > TICK_GAP && grid.width - grid.x(step) > TICK_GAP / 2);
    const label = formatDuration(at - (events[0]?.at ?? 0));
    if (hasRoom && label !== last?.label) ticks.push({ step, label });
  }
  return ticks;
}

function Track({ lane, grid, marks }: { lane: Lane; grid: Grid; marks: number[] }) {
  const { path, works, phases, questions } = lane;
  const place = { grid, marks, y: grid.y(path), height: grid.row * 0.62 };
  // A nested team's phases underline its delegation.
  const underline = path.length > 0 ? { y: place.y + place.height / 2 + 2.5, height: 3 } : undefined;
  return (
    <g>
      <line className="rail" x2={grid.width} y1={place.y} y2={place.y} />
      {works.map((work) => (
        <g key={work.from}>
          <line
            className="queued"
            x1={grid.x(work.from)}
            x2={grid.x(work.started ?? work.to)}
            y1={place.y}
            y2={place.y}
          />
          {work.started !== undefined && (
            <SpanBar
              {...place}
              span={{ from: work.started, to: work.to }}
              kind={`work ${statusOf(work)} ${work.superseded ? 'superseded' : ''}`}
              label={work.result?.error && work.result.status}
              title={`${formatPath(path)}: ${statusOf(work)}. ${work.result?.error?.message ?? ''}`}
            />
          )}
        </g>
      ))}
      {phases.map((span) => (
        <SpanBar
          key={span.from}
          {...place}
          {...underline}
          span={span}
          kind={`phase ${span.phase} ${underline ? 'nested' : ''}`}
          label={underline ? undefined : span.phase}
          title={span.phase}
        />
      ))}
      {questions.map((span) => (
        <SpanBar
          key={span.from}
          {...place}
          span={span}
          kind="asking"
          title={`Waits for the answer to ${span.id}`}
        />
      ))}
    </g>
  );
}

interface SpanBarProps {
  grid: Grid;
  span: Span;
  y: number;
  height: number;
  kind: string;
  title: string;
  label?: string;
  /** The steps of its lane's marks, which a label must stay clear of. */
  marks?: number[];
}

function SpanBar({ grid, span, y, height, kind, title, label = '', marks = [] }: SpanBarProps) {
  const x = grid.x(span.from);
  const width = Math.max(2, grid.x(span.to) - x - 1.5);
  const isClear = (start: number) => {
    const end = start + label.length * LETTER_WIDTH;
    return end < x + width && marks.every((step) => grid.x(step) < start - 8 || grid.x(step) > end + 8);
  };
  const labelX = [x + 10, ...marks.map((step) => grid.x(step) + 12).filter((start) => start > x)].find(
    isClear,
  );
  return (
    <g className={`stretch ${kind}`}>
      <title>{title}</title>
      <rect x={x} y={y - height / 2} width={width} height={height} rx={3} />
      {label && labelX !== undefined && (
        <text x={labelX} y={y}>
          {label}
        </text>
      )}
    </g>
  );
}
