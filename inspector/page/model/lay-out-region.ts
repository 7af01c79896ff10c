import { Graph, layout } from '@dagrejs/dagre';
import { groupBy } from '../../../src/values/group-by.js';
import type { ChartEdge, ChartNode } from '../../chart/read-chart.js';

export interface Point {
  x: number;
  y: number;
}

/** A node with its position. `x` and `y` are its centre. */
export type PlacedNode = ChartNode & Point & { width: number; height: number };

/** All the transitions from one state to another. */
export interface PlacedArrow {
  from: string;
  to: string;
  edges: ChartEdge[];
  points: Point[];
}

export interface PlacedRegion {
  name: string;
  top: number;
  width: number;
  height: number;
  nodes: PlacedNode[];
  arrows: PlacedArrow[];
}

const MARGIN = 3;
const LETTER_WIDTH = 7.2;
export const LINE_HEIGHT = 14;

/** Lays a region out from left to right. Inner states are listed inside their parent, and their arrows attach to it. */
export function layOutRegion(region: ChartNode, allEdges: ChartEdge[]): PlacedRegion {
  const outer = (id: string) => region.children.find((child) => contains(child, id))?.id;
  const edges = allEdges.flatMap((edge) => {
    const [from, to] = [outer(edge.from), outer(edge.to)];
    return from && to && from !== to ? [{ ...edge, from, to }] : [];
  });
  const bundles = groupBy(edges, ({ from, to }) => `${from} ${to}`);

  const graph = new Graph().setGraph({
    rankdir: 'LR',
    nodesep: 12,
    edgesep: 8,
    ranksep: 26,
    marginx: MARGIN,
  });
  for (const node of region.children) graph.setNode(node.id, measure(node));
  for (const [{ from, to }] of bundles) graph.setEdge(from, to, {});
  layout(graph);

  const nodes = region.children.map((node): PlacedNode => ({ ...node, ...graph.node(node.id) }));
  const arrows = bundles.map((bundle): PlacedArrow => {
    const { from, to } = bundle[0];
    return { from, to, edges: bundle, points: graph.edge(from, to).points };
  });
  // The size that the layout reports leaves out the arrows that pass around the states.
  const ys = [
    ...nodes.flatMap(({ y, height }) => [y - height / 2, y + height / 2]),
    ...arrows.flatMap(({ points }) => points.map(({ y }) => y)),
  ];
  const top = Math.min(...ys) - MARGIN;
  const height = Math.max(...ys) + MARGIN - top;
  return { name: region.name, top, width: graph.graph().width ?? 0, height, nodes, arrows };
}

export const innerStates = ({ children }: ChartNode) => children.filter(({ kind }) => kind === 'state');

function contains(node: ChartNode, id: string): boolean {
  return node.id === id || node.children.some((child) => contains(child, id));
}

function measure(node: ChartNode): { width: number; height: number } {
  const width = node.name.length * LETTER_WIDTH;
  if (node.kind === 'choice' || node.kind === 'any') return { width: width * 0.82 + 14, height: 24 };
  const names = innerStates(node).map(({ name }) => name);
  const inner = names.length;
  const widest = Math.max(width, ...names.map((name) => name.length * LETTER_WIDTH * 0.75));
  return { width: widest + 18, height: 32 + (inner > 0 ? inner * LINE_HEIGHT + 2 : 0) };
}
