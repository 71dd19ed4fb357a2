import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { GraphStep } from '../protocol.ts';
import { BOX, type Box, layoutOf } from './graph-layout.ts';
import { type IconName, PATHS } from './icons.tsx';

/** Past this, a picture says less than the list does. */
const MAX_STEPS_DRAWN = 120;

const KINDS: Record<string, [icon: IconName, label: string]> = {
  ask: ['dm', 'asks a person'],
  sleep: ['clock', 'waits'],
  each: ['repeat', 'for each item'],
  group: ['join', 'all of these'],
  template: ['join', 'ends a template'],
};
const ENDINGS: Partial<Record<string, IconName>> = {
  completed: 'check',
  failed: 'close',
  undone: 'undo',
  skipped: 'skip',
};

interface GraphProps {
  steps: Record<string, GraphStep>;
  onPick?(name: string): void;
}

/** The steps of a template or of its run. The calls of a `for_each` are counted in their step. */
export function Graph({ steps: all, onPick }: GraphProps): JSX.Element | null {
  const steps = Object.fromEntries(Object.entries(all).filter(([name]) => !name.endsWith(']')));
  const names = Object.keys(steps);
  const layout = useMemo(() => (names.length <= MAX_STEPS_DRAWN ? layoutOf(steps) : undefined), [names.join()]);
  if (!layout) return null;
  const { width, height, boxes, lines } = layout;
  return (
    <div class="graph">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: width, minWidth: width * 0.7 }}
        aria-label="Steps, each under those that it waits for"
      >
        {lines.map(({ from, to, path, isFinally }) => (
          <path
            key={`${from} ${to}`}
            class="edge"
            d={path}
            data-finally={isFinally}
            data-status={statusOfEdge(steps[from], steps[to])}
          />
        ))}
        {boxes.map((box) => (
          <Node
            key={box.name}
            box={box}
            step={steps[box.name] as GraphStep}
            copies={copiesOf(box.name, all)}
            onPick={onPick}
          />
        ))}
      </svg>
    </div>
  );
}

interface NodeProps extends Pick<GraphProps, 'onPick'> {
  box: Box;
  step: GraphStep;
  copies: GraphStep[];
}

function Node({ box: { name, x, y, width, height }, step, copies, onPick }: NodeProps): JSX.Element {
  const { status, skill, message } = step;
  const [icon, label] = KINDS[skill] ?? ['shortcut', skill.replace(/@.*/, '')];
  const done = copies.filter((copy) => copy.status === 'completed').length;
  const detail =
    copies.length > 0 ? `${done} of ${copies.length} items` : status === 'waiting' ? 'waiting for a person' : label;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the list under the graph opens the same steps by keyboard
    <g
      class="node"
      data-step={name}
      data-status={status}
      transform={`translate(${x} ${y})`}
      onClick={() => onPick?.(name)}
    >
      <title>{[name, status, message].filter(Boolean).join(' · ')}</title>
      <rect class="halo" width={width} height={height} rx="11" />
      <rect width={width} height={height} rx="11" />
      <circle cx="22" cy={height / 2} r="13" />
      <path d={PATHS[ENDINGS[status ?? ''] ?? icon]} transform={`translate(14 ${height / 2 - 8}) scale(0.667)`} />
      <text x="43" y="19">
        {name.length > BOX.characters ? `…${name.slice(1 - BOX.characters)}` : name}
      </text>
      <text x="43" y="34" class="detail">
        {detail.length > BOX.characters + 4 ? `${detail.slice(0, BOX.characters + 3)}…` : detail}
      </text>
    </g>
  );
}

function copiesOf(name: string, steps: Record<string, GraphStep>): GraphStep[] {
  return Object.entries(steps).flatMap(([other, step]) => (other.startsWith(`${name}[`) ? [step] : []));
}

/** An edge takes the colour of where it leads, once the run has come that way. */
function statusOfEdge(from?: GraphStep, to?: GraphStep): string | undefined {
  const isTaken = from?.status !== 'pending' && to?.status !== 'pending' && to?.status !== 'skipped';
  return isTaken ? to?.status : undefined;
}
