export type Shape = 'bar' | 'line' | 'pie';

/** The Chinese names are here because a pattern passes on the word that was typed. */
const IN_CHINESE = { 柱状: 'bar', 条形: 'bar', 折线: 'line', 饼: 'pie', 饼状: 'pie' } as const;
export const SHAPES: Record<string, Shape> = { bar: 'bar', line: 'line', pie: 'pie', ...IN_CHINESE };

export const MAX_POINTS = 1000;
export const FONT_PACKAGE = '@expo-google-fonts/noto-sans-sc';
