import type { TopLevelSpec } from 'vega-lite';
import { displayWidth, shortened } from '../../_shared/wording.ts';
import type { Point } from './points.ts';
import type { Shape } from './shapes.ts';
import { config, INK } from './theme.ts';

const MAX_VALUE_LABELS = 24;
const MAX_AXIS_LABELS = 36;
const PLACE_LABELS = {
  day: "utcFormat(datum.value, '%Y-%m-%d')",
  month: "utcFormat(datum.value, '%Y-%m')",
  number: 'toString(datum.value)',
};

export interface Picture {
  shape: Shape;
  title: string;
  subtitle: string;
  points: Point[];
  isSequence: boolean;
  /** What the labels are, if they should stand apart in proportion. */
  spacing?: 'day' | 'month' | 'number';
}

/** The table's text goes in only as data under fixed field names, so it is never read as an expression. */
export function chartSpec(picture: Picture): TopLevelSpec {
  const frame = {
    width: 960,
    height: 540,
    padding: 36,
    autosize: { type: 'fit', contains: 'padding' },
    title: { text: oneLine(picture.title), subtitle: oneLine(picture.subtitle) },
    config,
  } as const;
  return { ...frame, ...(picture.shape === 'pie' ? pie(picture) : barsOrLines(picture)) };
}

type Layers = Pick<Extract<TopLevelSpec, { layer: unknown }>, 'data' | 'encoding' | 'layer'>;

function pie({ points }: Picture): Layers {
  const total = points.reduce((sum, { value }) => sum + value, 0);
  const compact = labeller(points);
  const values = points.map(({ label, value }, position) => {
    const share = value / total;
    const percent = `${(share * 100).toFixed(1)}%`;
    const name = `${shortened(oneLine(label), 28)}: ${compact(value)} (${percent})`;
    return { value, position, name, text: share >= 0.03 ? percent : '' };
  });
  return {
    data: { values },
    encoding: { theta: { field: 'value', type: 'quantitative', stack: true }, order: { field: 'position' } },
    layer: [
      {
        mark: { type: 'arc', outerRadius: 175, stroke: 'white', strokeWidth: 2 },
        encoding: { color: { field: 'name', type: 'nominal', sort: null, legend: { orient: 'right', offset: 0 } } },
      },
      { mark: { type: 'text', radius: 204, fontSize: 16 }, encoding: { text: { field: 'text' } } },
    ],
  };
}

function barsOrLines({ shape, points, isSequence, spacing }: Picture): Layers {
  const labels = [...new Set(points.map(({ label }) => label))];
  const isGrouped = points.some(({ group }) => group !== undefined);
  const isCrowded = labels.length * Math.max(...labels.map(displayWidth)) > 90;
  const isSideways = shape === 'bar' && isCrowded && !isSequence;
  const showsValues = points.length <= MAX_VALUE_LABELS && !(shape === 'line' && isGrouped);
  const compact = labeller(points);
  const largest = Math.max(...points.map(({ value }) => Math.abs(value)));

  const evenly = {
    field: 'label',
    type: 'ordinal',
    sort: null,
    scale:
      shape === 'bar' ? { paddingInner: 0.28, paddingOuter: Math.max(0.2, (4 - points.length) / 2) } : { padding: 0.4 },
    axis: { labelAngle: isCrowded && !isSideways ? -40 : 0, labelOverlap: labels.length > MAX_AXIS_LABELS },
  } as const;
  const category = spacing ? inProportion(labels, spacing) : evenly;
  const amount = {
    field: 'value',
    type: 'quantitative',
    stack: null,
    axis: { labelExpr: largest >= 10_000 ? "replace(upper(format(datum.value, '~s')), 'G', 'B')" : 'datum.label' },
  } as const;
  const series = { field: 'group', type: 'nominal' } as const;
  const offset = isGrouped && shape === 'bar' && { [isSideways ? 'yOffset' : 'xOffset']: series };

  const marks: Layers['layer'][number] = {
    mark:
      shape === 'bar'
        ? { type: 'bar', cornerRadiusEnd: 3 }
        : { type: 'line', strokeWidth: 3, strokeJoin: 'round', point: labels.length <= 45 && { size: 70 } },
    encoding: isGrouped ? { color: series } : {},
  };
  const outwards = (pixels: number): { expr: string } => ({ expr: `datum.value < 0 ? ${-pixels} : ${pixels}` });
  const valueLabels: Layers['layer'][number] = {
    mark: isSideways
      ? { type: 'text', align: { expr: "datum.value < 0 ? 'right' : 'left'" }, dx: outwards(6) }
      : { type: 'text', dy: outwards(shape === 'bar' ? -11 : -16), fontSize: points.length > 14 ? 11 : 14 },
    encoding: { text: { field: 'text' } },
  };
  return {
    data: {
      values: points.map((point) => ({ ...point, text: compact(point.value), place: placeOf(point.label, spacing) })),
    },
    encoding: { ...(isSideways ? { y: category, x: amount } : { x: category, y: amount }), ...offset },
    layer: showsValues ? [marks, valueLabels] : [marks],
  };
}

function inProportion(labels: string[], spacing: keyof typeof PLACE_LABELS): NonNullable<Layers['encoding']>['x'] {
  const hasRoundTicks = spacing === 'number' && labels.length > 12;
  const values = hasRoundTicks ? undefined : labels.map((label) => placeOf(label, spacing));
  const spreadOut = { labelOverlap: 'greedy', labelSeparation: 14, labelFlush: false } as const;
  return {
    field: 'place',
    type: 'quantitative',
    scale: { zero: false, nice: false, padding: 36 },
    axis: { values, labelExpr: PLACE_LABELS[spacing], ...spreadOut, labelColor: INK, grid: false },
  };
}

function placeOf(label: string, spacing: Picture['spacing']): number {
  return spacing === 'number' ? Number(label) : Date.parse(label);
}

/** Short labels, but with as many digits as it takes for values that differ to have labels that differ. */
function labeller(points: Point[]): (value: number) => string {
  const values = [...new Set(points.slice(0, MAX_VALUE_LABELS).map(({ value }) => value))];
  const short = (more: number) => (value: number) =>
    Math.abs(value) >= 10_000
      ? value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 + more })
      : value.toLocaleString('en', { maximumSignificantDigits: 4 + more });
  const whole = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 15 });
  return [0, 1, 2].map(short).find((label) => new Set(values.map(label)).size === values.length) ?? whole;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}
