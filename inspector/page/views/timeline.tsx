import { type PointerEvent, useMemo, useState } from 'react';
import type { Progress } from '../../viewer/protocol.js';
import { useWidth } from '../hooks/use-width.js';
import { formatPath } from '../model/format.js';
import { placeSteps, type Spacing, stepAt } from '../model/place-steps.js';
import { type Lane, laneKey } from '../model/read-lanes.js';
import type { Run } from '../model/read-run.js';
import { Choice, Section, Tag } from './parts.js';
import type { Stepping } from './stepper.js';
import { Arrows, Legend, MAX_ARROWS, SignalDots } from './timeline-signals.js';
import { type Grid, HEAD_HEIGHT, Tracks } from './timeline-tracks.js';

const MARGIN = 12;
/** The timeline of an unfinished run keeps some space for later events. */
const ROOM_AHEAD = 0.3;

export function Timeline({ run, progress, step, onStep }: Stepping & { run: Run; progress: Progress[] }) {
  const [spacing, setSpacing] = useState<Spacing>('even');
  const [zoom, setZoom] = useState(1);
  const [focus, setFocus] = useState<string>();
  const [frame, frameWidth] = useWidth();
  const { events, lanes, summary } = run;

  const grid = useMemo((): Grid => {
    const width = frameWidth * zoom;
    const ahead = { running: ROOM_AHEAD, waiting: ROOM_AHEAD / 3 }[summary.status as string] ?? 0;
    const xs = placeSteps(events, spacing).map(
      (place) => MARGIN + place * (width * (1 - ahead) - 2 * MARGIN),
    );
    const row = lanes.length > 14 ? 20 : 32;
    const ys = new Map(lanes.map(({ key }, index) => [key, HEAD_HEIGHT + (index + 0.5) * row]));
    return {
      width,
      height: HEAD_HEIGHT + lanes.length * row,
      row,
      xs,
      x: (at) => xs[at ?? -1] ?? width - MARGIN,
      y: (path) => ys.get(laneKey(path)) ?? HEAD_HEIGHT,
    };
  }, [events, lanes, summary.status, spacing, zoom, frameWidth]);

  const scrub = ({ buttons, clientX, currentTarget }: PointerEvent) => {
    if (buttons === 1) onStep(stepAt(grid.xs, clientX - currentTarget.getBoundingClientRect().left + 2));
  };
  const now = grid.x(step);

  const tools = (
    <>
      <Choice
        label="Spacing"
        value={spacing}
        onChange={setSpacing}
        options={[
          ['even', 'Spread out'],
          ['time', 'True time'],
        ]}
      />
      <Choice
        label="Zoom"
        value={zoom}
        onChange={setZoom}
        options={[1, 3, 9].map((times) => [times, `${times}×`])}
      />
    </>
  );
  return (
    <Section name="Timeline" tools={tools}>
      <div className="card timeline">
        <div className="lanes" style={{ gridTemplateRows: `${HEAD_HEIGHT}px`, gridAutoRows: grid.row }}>
          <span className="quiet">route</span>
          {lanes.map((lane) => (
            <LaneName key={lane.key} lane={lane} focused={lane.key === focus} onFocus={setFocus} />
          ))}
        </div>
        <div className="tracks" ref={frame}>
          {frameWidth > 0 && (
            <svg
              width={grid.width}
              height={grid.height}
              role="img"
              aria-label="What each lane did, from left to right"
              onPointerDown={scrub}
              onPointerMove={scrub}
            >
              <Tracks run={run} grid={grid} />
              <SignalDots run={run} grid={grid} />
              {progress.map(({ path, text }) => (
                <foreignObject
                  key={laneKey(path)}
                  x={grid.x(events.length - 1) + 8}
                  y={grid.y(path) - 9}
                  width={grid.width * ROOM_AHEAD - 14}
                  height={18}
                >
                  <p className="progress">
                    <span>{text}</span>
                  </p>
                </foreignObject>
              ))}
              {step < events.length - 1 && (
                <g className="playhead">
                  <rect x={now} width={grid.width - now} height={grid.height} />
                  <line x1={now} x2={now} y2={grid.height} />
                </g>
              )}
              <Arrows run={run} grid={grid} step={step} focus={focus} />
            </svg>
          )}
        </div>
        <footer>
          <Legend signals={run.signals} />
          {run.signals.length > MAX_ARROWS && (
            <span>Only urgent signals and the latest have arrows. Choose a lane to see its own.</span>
          )}
        </footer>
      </div>
    </Section>
  );
}

function LaneName({ lane, focused, onFocus }: { lane: Lane; focused: boolean; onFocus(key?: string): void }) {
  const { key, path, works, phases } = lane;
  const specialist = works.at(-1)?.accepted.digest.handoff.to;
  return (
    <button
      type="button"
      className={phases.length > 0 ? 'plain leads' : 'plain'}
      style={{ paddingLeft: 14 + 12 * path.length }}
      title={specialist ? `${formatPath(path)}, by ${specialist}` : undefined}
      aria-pressed={focused}
      onClick={() => onFocus(focused ? undefined : key)}
    >
      <span className="name">{path.at(-1) ?? 'coordinator'}</span>
      {works.some(({ accepted }) => accepted.thin) && <Tag tone="warn">thin</Tag>}
    </button>
  );
}
