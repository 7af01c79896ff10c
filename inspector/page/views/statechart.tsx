import { useMemo, useState } from 'react';
import { describeEdge } from '../../chart/describe-edge.js';
import type { Chart } from '../../chart/read-chart.js';
import { useInView } from '../hooks/use-in-view.js';
import { useWidth } from '../hooks/use-width.js';
import { findState } from '../model/find-state.js';
import { formatPath } from '../model/format.js';
import {
  innerStates,
  LINE_HEIGHT,
  layOutRegion,
  type PlacedArrow,
  type PlacedNode,
  type PlacedRegion,
  type Point,
} from '../model/lay-out-region.js';
import { laneKey } from '../model/read-lanes.js';
import type { Run } from '../model/read-run.js';
import { Section } from './parts.js';

const SMALLEST_SCALE = 0.75;

export function Statechart({ run, chart, step }: { run: Run; chart: Chart; step: number }) {
  const [team, setTeam] = useState(laneKey([]));
  const regions = useMemo(
    () => chart.root.children.map((region) => layOutRegion(region, chart.edges)),
    [chart],
  );
  const teams = run.lanes.filter(({ phases }) => phases.length > 0);
  const { route, phases, activity } = findState(run.events, step, team);
  const trails: Record<string, string[]> = {
    route: route ? [route] : [],
    phase: phases,
    activity: [activity],
  };

  const tools = teams.length > 1 && (
    <select aria-label="Team" value={team} onChange={({ target }) => setTeam(target.value)}>
      {teams.map(({ key, path }) => (
        <option key={key} value={key}>
          {formatPath(path)}
        </option>
      ))}
    </select>
  );
  return (
    <Section name="Statechart" tools={tools}>
      <div className="card statechart">
        {regions.map((region) => (
          <Region key={region.name} region={region} trail={trails[region.name] ?? []} />
        ))}
      </div>
    </Section>
  );
}

/** `trail` names the states that the region has been in, ending in the current one. */
export function Region({ region, trail }: { region: PlacedRegion; trail: string[] }) {
  const { name, top, width, height, nodes, arrows } = region;
  const [previous, current] = [-2, -1].map((at) => nodes.find((node) => node.name === trail.at(at)));
  const taken = previous && current ? findWay(region, previous.id, current.id) : [];
  const [frame, frameWidth] = useWidth();
  // A chart shrinks to fit its frame only as far as it stays readable. After that, it scrolls.
  const scale = Math.min(1, Math.max(SMALLEST_SCALE, frameWidth / width));
  useInView(frame, current && current.x * scale, frameWidth);
  return (
    <figure className={name}>
      <figcaption>{name}</figcaption>
      <div className="frame" ref={frame}>
        <svg
          viewBox={`0 ${top} ${width} ${height}`}
          style={{ width, minWidth: width * SMALLEST_SCALE, maxWidth: '100%' }}
          role="img"
          aria-label={`${name}: ${current?.name ?? 'not started'}`}
        >
          {arrows.map((arrow) => (
            <g key={`${arrow.from} ${arrow.to}`} className={taken.includes(arrow) ? 'edge taken' : 'edge'}>
              <title>{arrow.edges.map(describeEdge).join('\n')}</title>
              <path d={curveThrough(arrow.points)} />
              <path className="head" d="M0 0l-6 -3v6z" transform={pointAlong(arrow.points)} />
            </g>
          ))}
          {nodes.map((node) => (
            <State
              key={node.id}
              node={node}
              look={node === current ? 'lit' : trail.includes(node.name) ? 'visited' : ''}
            />
          ))}
        </svg>
      </div>
    </figure>
  );
}

function State({ node, look }: { node: PlacedNode; look: string }) {
  const { x, y, width, height, kind, name } = node;
  const isPseudostate = kind === 'choice' || kind === 'any';
  return (
    <g className={`state ${isPseudostate ? 'sign' : look}`} transform={`translate(${x} ${y - height / 2})`}>
      <rect x={-width / 2} width={width} height={height} rx={isPseudostate ? 12 : 7} />
      <text y={isPseudostate ? 12 : 16}>{name}</text>
      {innerStates(node).map((inner, line) => (
        <text key={inner.id} className="inner" y={34 + line * LINE_HEIGHT}>
          {inner.name}
        </text>
      ))}
    </g>
  );
}

/** The shortest path from one state to the next, through choices. If there is none, the arrow from "any state". */
function findWay({ nodes, arrows }: PlacedRegion, from: string, to: string): PlacedArrow[] {
  const kindOf = (id: string) => nodes.find((node) => node.id === id)?.kind;
  const ways = arrows.filter((arrow) => arrow.from === from).map((arrow) => [arrow]);
  for (const way of ways) {
    const end = way.at(-1)?.to ?? '';
    if (end === to) return way;
    const onward = arrows.filter((arrow) => arrow.from === end && !way.includes(arrow));
    if (kindOf(end) === 'choice') ways.push(...onward.map((arrow) => [...way, arrow]));
  }
  return arrows.filter((arrow) => kindOf(arrow.from) === 'any' && arrow.to === to);
}

/** Each inner point is a control point, so the corners that the layout leaves are rounded. */
function curveThrough(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return parts.join('');
}

function pointAlong(points: Point[]): string {
  const [before, tip] = points.slice(-2) as [Point, Point];
  return `translate(${tip.x} ${tip.y}) rotate(${(Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI})`;
}
