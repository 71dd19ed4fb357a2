import { SkillError } from 'skillhand/skill';
import { quoted } from '../../_shared/wording.ts';
import { isMeasure, isRatio } from './column-role.ts';
import type { Database } from './database.ts';
import type { ReadOptions } from './options.ts';
import type { Source } from './source.ts';
import type { Table } from './table.ts';

/** A longer table is a list of records, and no statement of accounts. */
export const MAX_STATEMENT_ROWS = 500;
export const RESULT_WORD =
  /^(?:(?:net|gross|operating) (?:profit|income|loss|result|earnings|margin|cash ?flow)|(?:profit|loss|surplus|deficit)(?:$| before| after| for| ?[/(])|ebit(?:da)?$|gewinn$|\w*ergebnis$|résultat|.{0,2}利润|毛利$|结余$)/i;

type Line = [line: number, labels: (string | null)[], amounts: number[]];

/**
 * The rows that are worked out from others by subtraction, such as a profit. Neither a sum with them nor one without
 * them is what everybody means, so they are asked about. `totals` are the lines that are known to add up others.
 */
export async function resultRows(
  db: Database,
  table: Table,
  { label, lineWord }: Source,
  totals: number[],
  options: ReadOptions,
): Promise<number[]> {
  const texts = table.columns.filter(({ type }) => type === 'text').map(({ sql }) => sql);
  const amounts = table.columns
    .filter((it) => isMeasure(it) && !isRatio(it))
    .map(({ sql }) => `coalesce(${sql}::DOUBLE, 0)`);
  const rows = await db.rows<Line>(`SELECT line::INT, [${texts}], [${amounts}] FROM ${table.sql} ORDER BY line`);
  const isTotal = ([line]: Line): boolean => totals.includes(line);
  const results = rows.flatMap((row, at) => {
    const [line, labels, own] = row;
    const above = rows.slice(0, at);
    const isRemainder = ([first, ...rest]: Line[]): boolean =>
      rest.length > 0 &&
      own.some(Boolean) &&
      own.every(
        (value, of) =>
          Math.abs(rest.reduce((sum, it) => sum + Number(it[2][of]), value) - Number(first?.[2][of])) < 0.011,
      );
    const name = labels.find((text) => text && RESULT_WORD.test(text));
    const isNamed = name && own.some(Boolean) && (totals.length > 0 || isRemainder(above));
    const isBottomLine = totals.includes(above.at(-1)?.[0] ?? 0) && isRemainder(above.filter(isTotal).slice(-2));
    return !isTotal(row) && (isNamed || isBottomLine) ? { line, name: name ?? labels[0] ?? '' } : [];
  });
  const [first] = results;
  if (!first || options.totals === 'skip') return results.map(({ line }) => line);
  const row = `${quoted(first.name)} (${lineWord} ${first.line} of ${label}) looks worked out from other rows`;
  const fix = 'Set totals=keep to read every row, or totals=skip to leave out totals and results.';
  throw new SkillError(422, `${row}, so adding it to them would count them twice. ${fix}`);
}
