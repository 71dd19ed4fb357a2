import { SkillError } from 'skillhand/skill';
import { quoted } from '../../_shared/wording.ts';
import { isMeasure, isRatio } from './column-role.ts';
import { type Database, isAmong } from './database.ts';
import { filledCells, type Header, kindOf } from './header.ts';
import type { ReadOptions } from './options.ts';
import type { RawRow, Source } from './source.ts';
import { meansNoValue } from './survey.ts';
import type { Table } from './table.ts';

export const TOTAL_WORD =
  /(?:\b|sub|zwischen)(?:totaa?l[est]?|s[uo]mme|gesamt\w*|razem|celkem|toplam)\b|(?:^|\n)(?:suma?\b|(?:over)?all(?:$|\n))|[合总小總][计計]|汇总|합계|итого|всего/i;
const STATISTIC = /^(?:average|avg|mean|median|m(?:in|ax)(?:imum)?|count|平均[值数]?)\s*[:：]?$/i;
const ONLY_THE_WORD = /^(?:(?:grand |sub[- ]?)?totals?|sum|summe|gesamt|[合总小總][计計])\s*[:：]?$/i;
const SURELY = /grand total|sub[- ]?total|[合总小總][计計][:：]?$|^\w+\s*[:：]$/i;

/** A row with a word for "total" in it, or with no label. It may as well be a company called Total, or a gap. */
export interface Suspect {
  line: number;
  label: string;
  /** Whether it has only numbers beside its label. */
  isBare?: boolean;
  isSure?: boolean;
}

export function suspectOf(row: RawRow, { names, sample }: Header, followsTotal: boolean): Suspect | undefined {
  const at = row.cells.findIndex((cell) => TOTAL_WORD.test(cell) || (followsTotal && STATISTIC.test(cell)));
  const label = row.cells[at] ?? '';
  const others = row.cells.filter((cell, column) => column !== at && cell !== '' && !meansNoValue(cell));
  const kinds = others.map((cell) => (cell.startsWith('=') ? 'number' : kindOf(cell)));
  if (label.length > 60 || !kinds.includes('number') || kinds.includes('date')) return undefined;
  const isBare = !kinds.includes('label');
  if (!label) return isBare && !row.cells[0] && sample[0]?.cells[0] ? { line: row.line, label } : undefined;
  const hasGaps = filledCells(row).length < names.length;
  const column = sample.map(({ cells }) => cells[at] ?? '').filter((cell) => cell && !TOTAL_WORD.test(cell));
  const isAmongValues = column.length > 1 && column.every((cell) => kindOf(cell) !== 'label');
  const saysSo = SURELY.test(label) || (hasGaps && ONLY_THE_WORD.test(label)) || /^=SU[MB]/i.test(`${others[0]}`);
  return { line: row.line, label, isBare, isSure: isAmongValues || (isBare && (saysSo || STATISTIC.test(label))) };
}

/** The number of rows of data above a place, and then the sum of each measure. */
type Tally = number[];

/** The suspects that add up the rows above or below them. One that looks like a total but does not is asked about. */
export async function provenTotals(
  db: Database,
  table: Table,
  source: Source,
  suspects: Suspect[],
  options: ReadOptions,
): Promise<number[]> {
  const amounts = table.columns.filter((it) => isMeasure(it) && !isRatio(it));
  const measures = ['1', ...amounts.map(({ sql }) => `${sql}::DOUBLE`)];
  const lines = suspects.map(({ line }) => line);
  const sums = (over: string): string =>
    `[${measures.map((it) => `coalesce(sum(if(own, 0, ${it})) OVER (${over}), 0)::DOUBLE`)}]`;
  const rows = await db.rows<[Tally, Tally, Tally]>(`SELECT [${measures}], ${sums('ORDER BY line')}, ${sums('')}
    FROM (SELECT *, ${isAmong('line', lines)} AS own FROM ${table.sql}) QUALIFY own ORDER BY line`);

  // As in a statement of profit and loss, where the expenses follow the revenue with no total between them.
  const endsRun = async (suspect: Suspect, own: Tally): Promise<boolean> => {
    const runs = `SELECT ${sums('ORDER BY line DESC')} FROM (SELECT *, false AS own FROM ${table.sql} WHERE line BETWEEN ${suspect.line - 100} AND ${suspect.line - 1})`;
    return (
      lines.length < 100 &&
      (await db.rows<[Tally]>(runs)).some(([run]) => Number(run[0]) > 1 && isSumOf(own, run, suspect))
    );
  };
  const found: number[] = [];
  // Where a total's rows may start: after any that was found, or at the top. Suspects that proved to be data are carried.
  const starts: Tally[] = [[]];
  let carried: Tally = [];
  const lastLines = new Map(suspects.map(({ label, line }) => [label, line]));
  const repeated = new Set(suspects.filter((it) => lastLines.get(it.label) !== it.line).map((it) => it.label));
  const minus = (one: Tally, other: Tally): Tally => one.map((value, at) => value - (other[at] ?? 0));
  for (const [at, suspect] of suspects.entries()) {
    const { line, label, isBare } = suspect;
    const [own = [], above = [], all = []] = rows[at] ?? [];
    const here = above.map((value, column) => value + (carried[column] ?? 0));
    const runs = [...starts.slice(0, 20), []].map((start) => minus(here, start));
    const addsUp = [...runs, minus(rows[at + 1]?.[1] ?? all, above), all].some((run) => isSumOf(own, run, suspect));
    const [count = 0, ...sumsAbove] = runs[0] ?? [];
    const isLarge = sumsAbove.some((sum, column) => Math.abs(own[column + 1] ?? 0) * count >= Math.abs(sum) * 1.5);
    const isTaken = options.totals === 'skip' || (ONLY_THE_WORD.test(label) && above[0] === all[0]);
    if (addsUp || (isBare && isTaken)) {
      found.push(line);
      starts.unshift(here);
    } else if (
      isBare &&
      !repeated.has(label) &&
      ((isLarge && (count > 1 || found.length > 0)) || (await endsRun(suspect, own)))
    ) {
      const row = `${quoted(label)} (${source.lineWord} ${line} of ${source.label}) looks like a total`;
      throw new SkillError(422, `${row}, but is not the sum of all the rows above. Set totals=skip or totals=keep.`);
    } else carried = own.map((value, column) => (carried[column] ?? 0) + value);
  }
  return found;
}

/** Allows for rounding, and for a column that is averaged. The fewer signs of a total there are, the more must agree. */
function isSumOf([, ...own]: Tally, [rows = 0, ...sums]: Tally, { isBare, label }: Suspect): boolean {
  const isNear = (value: number, at: number): boolean =>
    Math.abs(value - (sums[at] ?? 0)) <= 0.011 + Math.abs(value) / 1e4;
  const agree = own.flatMap((value, at) => (value ? isNear(value, at) : []));
  const share = agree.filter(Boolean).length / agree.length;
  if (!label) return share === 1 && rows > 1 && rows + agree.length > 3;
  return isBare && rows > 1 ? share >= 0.5 : share === 1 && rows > (isBare ? 0 : 1);
}
