import { groupBy } from '../../src/values/group-by.js';
import { describeEdge } from './describe-edge.js';
import type { Chart, ChartNode } from './read-chart.js';

/** A chart as a Mermaid state diagram. Transitions between the same two states share an arrow. */
export function writeMermaid({ root, edges }: Chart): string {
  const toName = (id: string) => id.replace(`${root.id}.`, '').replace(/\W/g, '_');
  const parents = new Map<string, ChartNode>();
  const adopt = (node: ChartNode) => {
    for (const child of node.children) {
      parents.set(child.id, node);
      adopt(child);
    }
  };
  adopt(root);
  const ancestryOf = (id: string): string[] => {
    const parent = parents.get(id);
    return parent ? [...ancestryOf(parent.id), id] : [id];
  };

  // Mermaid cannot draw across a state's border, so such an arrow joins the two outer states and names the inner.
  const arrows = edges.map((edge) => {
    const [from, to] = [ancestryOf(edge.from), ancestryOf(edge.to)];
    const fork = from.findIndex((id, depth) => id !== to[depth]);
    const depth = fork === -1 ? from.length - 1 : fork;
    const inner = to.length > depth + 1 ? ` to ${edge.to.split('.').at(-1)}` : '';
    const ends = `${toName(from[depth] ?? edge.from)} --> ${toName(to[depth] ?? edge.to)}`;
    return { within: from[depth - 1], ends, label: describeEdge(edge) + inner };
  });

  function writeInside(node: ChartNode): string[] {
    if (node.kind === 'parallel')
      return node.children.flatMap((region, index) => [...(index > 0 ? ['--'] : []), ...writeState(region)]);
    const own = arrows.filter(({ within }) => within === node.id);
    return [
      ...node.children.flatMap(writeState),
      ...node.children.filter(({ initial }) => initial).map(({ id }) => `[*] --> ${toName(id)}`),
      ...groupBy(own, ({ ends }) => ends).map(
        (group) => `${group[0].ends}: ${[...new Set(group.map(({ label }) => label))].join('<br>')}`,
      ),
    ];
  }

  function writeState(node: ChartNode): string[] {
    const name = toName(node.id);
    if (node.kind === 'choice') return [`state ${name} <<choice>>`];
    const declared = `state "${node.name}" as ${name}`;
    return node.children.length > 0 ? [`${declared} {`, ...indent(writeInside(node)), '}'] : [declared];
  }

  return ['stateDiagram-v2', ...indent(root.kind === 'parallel' ? writeState(root) : writeInside(root))].join(
    '\n',
  );
}

const indent = (lines: string[]) => lines.map((line) => `  ${line}`);
