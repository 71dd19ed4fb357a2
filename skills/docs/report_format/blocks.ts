import { displayWidth } from '../../_shared/wording.ts';

const TABLE_POINTS = { usual: 9.5, readable: 7, least: 5 };
const CELL_PADDING_POINTS = 10;
const DIGIT_EMS = 0.56;

/** A report as every format writes it. Each string in it is plain text, not yet escaped. */
export interface Report {
  title: string;
  subtitle: string;
  language: string;
  /** What the report lacks. It stands before all else. */
  caveats: string[];
  figures: { label: string; value: string }[];
  blocks: Block[];
}

export interface Span {
  text: string;
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
  code?: boolean;
  href?: string;
}

export type Block =
  | { kind: 'heading'; level: number; spans: Span[] }
  | { kind: 'paragraph'; spans: Span[] }
  | { kind: 'quote'; blocks: Block[] }
  | { kind: 'code'; text: string }
  | { kind: 'rule' }
  | { kind: 'image'; image: Image }
  | List
  | Table;

export interface List {
  kind: 'list';
  /** The first number of a numbered list. */
  start?: number;
  items: Block[][];
}

export interface Table {
  kind: 'table';
  isNumeric: boolean[];
  /** The header, and then the body. */
  rows: Span[][][];
}

export interface Image {
  name: string;
  type: string;
  bytes: Buffer;
  width: number;
  height: number;
}

export function textOf(spans: Span[]): string {
  return spans.map(({ text }) => text).join('');
}

export function dataUrl({ type, bytes }: Image): string {
  return `data:image/${type};base64,${bytes.toString('base64')}`;
}

/** Each column's share of a page's width. Long text may wrap, so that dates and amounts need not. */
export function columnShares({ isNumeric, rows }: Table): number[] {
  const widthOf = (cell: Span[] = []): number => displayWidth(textOf(cell));
  const widest = isNumeric.map((_, column) => rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 1));
  const weights = widest.map((width) => 3 + Math.min(width, 12) + Math.min(width, 80) / 4);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** The size of type, up to the usual, in which no number or date in the table wraps on a page of this width. */
export function tablePoints(table: Table, widthPoints: number): number {
  const sizes = columnShares(table).map((share, column) => {
    const words = table.rows.flatMap((row) => textOf(row[column] ?? []).match(/[!-~]+/g) ?? []);
    const longest = words.reduce((most, word) => (/^\W*\d[\W\d]*$/.test(word) ? Math.max(most, word.length) : most), 4);
    return (share * widthPoints - CELL_PADDING_POINTS) / (Math.min(longest, 20) * DIGIT_EMS);
  });
  return Math.max(TABLE_POINTS.least, Math.floor(2 * Math.min(TABLE_POINTS.usual, ...sizes)) / 2);
}

/** Whether the pages must lie on their side, since a table would be too small to read on upright ones. */
export function needsLandscape(blocks: Block[], uprightPoints: number): boolean {
  return blocks.some((block) => block.kind === 'table' && tablePoints(block, uprightPoints) < TABLE_POINTS.readable);
}

/** Scaled down, never up, to fit a box. */
export function fitted(
  { width, height }: Image,
  maxWidth: number,
  maxHeight: number,
): { width: number; height: number } {
  const scale = Math.min(1, maxWidth / width, maxHeight / height);
  return { width: width * scale, height: height * scale };
}
