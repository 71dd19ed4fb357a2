import type { Config } from 'vega-lite';

export const FONT = 'Noto Sans SC';
export const INK = '#1f2937';
const SOFT_INK = '#6b7280';
const PALETTE = '#2563eb #f59e0b #0d9488 #db2777 #7c3aed #65a30d #0ea5e9 #94a3b8 #b45309 #1e3a8a'.split(' ');
const LABELS = { title: null, labelFontSize: 15, labelColor: INK };
const SUBTITLE = { subtitleFontSize: 15, subtitleColor: SOFT_INK, subtitlePadding: 8 };

export const config: Config = {
  font: FONT,
  background: 'white',
  view: { stroke: null },
  title: { anchor: 'start', fontSize: 26, color: INK, offset: 26, limit: 880, ...SUBTITLE },
  axis: { ...LABELS, labelPadding: 8, labelLimit: 260, ticks: false, gridColor: '#e5e7eb', domainColor: '#9ca3af' },
  axisQuantitative: { domain: false, tickCount: 6, labelColor: SOFT_INK },
  legend: { ...LABELS, labelLimit: 380, symbolSize: 180, rowPadding: 8, offset: 28 },
  range: { category: PALETTE },
  mark: { color: PALETTE[0] },
  text: { fontSize: 14, color: INK },
};
