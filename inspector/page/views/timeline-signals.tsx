import { memo } from 'react';
import { isUrgent } from '../../../src/signals/signal.js';
import { describeEvent } from '../model/describe-event.js';
import { kindOf } from '../model/format.js';
import { laneKey } from '../model/read-lanes.js';
import type { Run } from '../model/read-run.js';
import type { Grid } from './timeline-tracks.js';

type Routed = Run['signals'][number];

/** Past this many signals, an arrow for each would hide the lanes. */
export const MAX_ARROWS = 80;

/**
 * The lanes that receive a signal. The coordinator is first, unless it sent the signal or the signal was
 * suppressed.
 */
function receiversOf({ path, signal, fate, recipients }: Routed): string[][] {
  const fromSpecialist = path.at(-1) === signal.from;
  const team = fromSpecialist ? path.slice(0, -1) : path;
  const peers = recipients.map((id) => [...team, id]);
  return fromSpecialist && fate !== 'suppressed' ? [team, ...peers] : peers;
}

function chooseArrows(signals: Routed[], step: number, focus: string | undefined): Routed[] {
  if (focus !== undefined)
    return signals.filter((routed) =>
      [routed.path, ...receiversOf(routed)].some((path) => laneKey(path) === focus),
    );
  if (signals.length <= MAX_ARROWS) return signals;
  const latest = signals.findLast((routed) => routed.step <= step && routed.fate !== 'suppressed');
  const urgent = signals.filter(({ signal }) => isUrgent(signal)).slice(0, MAX_ARROWS);
  return latest && !urgent.includes(latest) ? [...urgent, latest] : urgent;
}

export function Arrows({ run, grid, step, focus }: { run: Run; grid: Grid; step: number; focus?: string }) {
  return chooseArrows(run.signals, step, focus).map((routed) => {
    const [x, from] = [grid.x(routed.step), grid.y(routed.path)];
    const lines = receiversOf(routed).map((path) => {
      const direction = Math.sign(grid.y(path) - from);
      const tip = grid.y(path) - direction * grid.row * 0.3;
      return `M${x} ${from}V${tip}m-3 ${-5 * direction}l3 ${5 * direction}l3 ${-5 * direction}`;
    });
    const classes = `arrow ${kindOf(routed.signal)} ${routed.fate} ${routed.step === step ? 'current' : ''}`;
    return lines.length > 0 && <path key={routed.seq} className={classes} d={lines.join('')} />;
  });
}

export const SignalDots = memo(({ run: { signals }, grid }: { run: Run; grid: Grid }) =>
  signals.map((routed) => (
    <circle
      key={routed.seq}
      className={`dot ${kindOf(routed.signal)} ${routed.fate}`}
      cx={grid.x(routed.step)}
      cy={grid.y(routed.path)}
      r={signals.length > MAX_ARROWS ? 2.75 : 4.5}
    >
      <title>{describeEvent(routed)}</title>
    </circle>
  )),
);

export const Legend = memo(({ signals }: { signals: Routed[] }) => {
  const kinds = [...new Set(signals.map(({ signal }) => kindOf(signal)))].sort();
  const fates = ['held', 'suppressed'].filter((wanted) => signals.some(({ fate }) => fate === wanted));
  return (
    <ul className="legend">
      {[...kinds, ...fates].map((name) => (
        <li key={name} className={`signal ${name}`}>
          {name}
        </li>
      ))}
    </ul>
  );
});
