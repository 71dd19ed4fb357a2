import { SkillError } from 'skillhand/skill';
import { listed, quoted } from '../../_shared/wording.ts';
import type { Column } from './column.ts';
import type { Table } from './table.ts';

/** People ask in Chinese about tables with English headers, and the reverse. Used only when no name matches. */
const TRANSLATIONS = `region 地区 区域, revenue 收入 营收, sale 销售额, product 产品 商品, unit 销量 数量, quarter 季度,
  month 月份, date 日期, price 价格 单价, amount 金额, category 类别 分类, city 城市`
  .split(/,\s+/)
  .map((words) => words.split(' '));

/** Matches in any letter case, then ignoring spaces, underscores and a plural s, then by translation. */
export function matchColumn({ columns }: Table, wanted: string): Column | undefined {
  const translations = TRANSLATIONS.find((words) => words.includes(loose(wanted))) ?? [];
  return (
    columns.find(({ name }) => name.toLowerCase() === wanted.normalize().trim().toLowerCase()) ??
    columns.find(({ name }) => loose(name) === loose(wanted)) ??
    columns.find(({ name }) => translations.includes(loose(name)))
  );
}

export function findColumn(table: Table, wanted: string): Column {
  const column = matchColumn(table, wanted);
  if (column) return column;
  throw new SkillError(400, `${table.label} has no column ${quoted(wanted)}. Its columns are: ${columnNames(table)}.`);
}

/** Call this before relying on a column's values. An open question about a column that is not used stops nothing. */
export function refuseIfAmbiguous({ doubt }: Column): void {
  if (doubt && doubt.about !== 'values') throw new SkillError(422, doubt.message);
}

/** Digits with an open decimal mark must not be summed, nor copied into a file where they would look settled. */
export function refuseOpenNumbers({ columns }: Table): void {
  columns.filter(({ doubt }) => doubt?.about === 'decimal_mark').forEach(refuseIfAmbiguous);
}

export function columnNames({ columns }: Pick<Table, 'columns'>): string {
  return listed(columns.map(({ name }) => name));
}

function loose(name: string): string {
  const compact = name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '');
  return compact.replace(/ies$/, 'y').replace(/(?<=..)s$/, '');
}
