import { type PointerEvent, use, useMemo, useState } from 'react';
import type { Progress } from '../../viewer/protocol.js';
import { useInView } from '../hooks/use-in-view.js';
import { useWidth } from '../hooks/use-width.js';
import { formatPath } from '../model/format.js';
import { placeSteps, type Spacing, stepAt } from '../model/place-steps.js';
import { type Lane, laneKey } from '../model/read-lanes.js';
import type { Run } from '../model/read-run.js';
import { Choice, Section, Tag, Text } from './parts.js';
import type { Stepping } from './stepper.js';
import { Arrows, Legend, MAX_ARROWS, SignalDots } from './timeline-signals.js';
import { type Grid, HEAD_HEIGHT, Tracks } from './timeline-tracks.js';
import { OpenWork, ROOT } from './work-link.js';

const MARGIN = 12;
/** The timeline of an unfinished run keeps some space for later events. */
const ROOM_AHEAD = 0.15;

export function Timeline({ run, progress, step, onStep }: Stepping & { run: Run; progress: Progress[] }) {
  const [spacing, setSpacing] = useState<Spacing>('even');
  const [zoom, setZoom] = useState(1);
  const [focus, setFocus] = useState<string>();
  const [dragged, setDragged] = useState<number>();
  const [frame, frameWidth] = useWidth();
  const { events, lanes, summary } = run;

  const grid = useMemo((): Grid => {
    const width = frameWidth * zoom;
    const ahead = { running: ROOM_AHEAD, waiting: ROOM_AHEAD / 2 }[summary.status as string] ?? 0;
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
    if (buttons !== 1) return;
    const next = stepAt(grid.xs, clientX - currentTarget.getBoundingClientRect().left + 2);
    setDragged(next);
    onStep(next);
  };
  const now = grid.x(step);
  // While a pointer drags the playhead, a scroll would move the track under it.
  useInView(frame, dragged === step ? undefined : now, frameWidth);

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
        onChange={(times) => {
          setZoom(times);
          setDragged(undefined);
        }}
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
        {progress.length > 0 && (
          <dl className="progress" aria-label="Progress">
            {progress.map(({ path, text }) => (
              <div key={laneKey(path)}>
                <dt>
                  <Text text={formatPath(path)} />
                </dt>
                <dd>
                  <Text text={text.trim()} />
                </dd>
              </div>
            ))}
          </dl>
        )}
        <footer>
          {run.signals.length > 0 && <Legend signals={run.signals} />}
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
  const open = use(OpenWork);
  return (
    <div className="lane">
      <button
        type="button"
        className={phases.length > 0 ? 'plain leads' : 'plain'}
        style={{ paddingLeft: 14 + 12 * path.length }}
        title={specialist ? `${formatPath(path)}, by ${specialist}` : undefined}
        aria-pressed={focused}
        onClick={() => onFocus(focused ? undefined : key)}
      >
        <Text className="name" text={path.at(-1) ?? 'coordinator'} />
        {works.some(({ accepted }) => accepted.thin) && <Tag tone="warn">thin</Tag>}
      </button>
      <button
        type="button"
        className="plain open"
        aria-label={`Open ${formatPath(path)}`}
        title="Open its brief, calls and result"
        onClick={() => open(works.at(-1) ?? ROOT)}
      >
        ›
      </button>
    </div>
  );
}
