import dagre from '@dagrejs/dagre';
import type { GraphStep } from '../protocol.ts';

export interface Box {
  name: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Line {
  from: string;
  to: string;
  /** An SVG path. */
  path: string;
  /** It leads to clean-up, which follows however the steps before it ended. */
  isFinally: boolean;
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  lines: Line[];
}

export const BOX = { width: 188, height: 44, characters: 20 };

/** Top to bottom, each step under all that it waits for. */
export function layoutOf(steps: Record<string, GraphStep>): Layout {
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 18, ranksep: 26, marginx: 6, marginy: 6 });
  for (const name of Object.keys(steps)) graph.setNode(name, { width: BOX.width, height: BOX.height });
  for (const [from, to] of edgesOf(steps)) graph.setEdge(from, to, {});
  dagre.layout(graph);

  const boxOf = (name: string): Box => {
    const { x, y, width, height } = graph.node(name);
    return { name, x: x - width / 2, y: y - height / 2, width, height };
  };
  const lines = graph.edges().map(({ v: from, w: to }): Line => {
    const [top, bottom] = [graph.node(from), graph.node(to)];
    // An edge that passes a row keeps to the lane that the layout left for it there.
    const lanes = graph
      .edge(from, to)
      .points.slice(1, -1)
      .filter((_, index) => index % 2 === 1);
    const half = BOX.height / 2;
    const curves = [...lanes, bottom].map(({ x, y }, index) => {
      const last = lanes[index - 1] ?? top;
      const middle = (last.y + y) / 2;
      return `C${last.x} ${middle} ${x} ${middle} ${x} ${y - half}${index < lanes.length ? `v${BOX.height}` : ''}`;
    });
    return {
      from,
      to,
      path: `M${top.x} ${top.y + half}${curves.join('')}`,
      isFinally: Boolean(steps[to]?.finally && !steps[from]?.finally),
    };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes: graph.nodes().map(boxOf), lines };
}

/** A need that already follows from another is not drawn. Clean-up comes after the steps that nothing else follows. */
function edgesOf(steps: Record<string, GraphStep>): [string, string][] {
  const isWork = (name: string): boolean => !steps[name]?.finally;
  const work = Object.keys(steps).filter(isWork);
  const needed = new Set(work.flatMap((name) => steps[name]?.needs ?? []));
  const last = work.filter((name) => !needed.has(name));
  const needsOf = (name: string): string[] => {
    const own = (steps[name]?.needs ?? []).filter((need) => need in steps);
    return isWork(name) ? own : [...new Set([...own, ...last])];
  };

  const known = new Map<string, Set<string>>();
  const behind = (name: string): Set<string> => {
    const found = known.get(name) ?? new Set(needsOf(name).flatMap((need) => [need, ...behind(need)]));
    known.set(name, found);
    return found;
  };
  return Object.keys(steps).flatMap((name) => {
    const needs = needsOf(name);
    return needs
      .filter((need) => !needs.some((other) => behind(other).has(need)))
      .map((need): [string, string] => [need, name]);
  });
}
