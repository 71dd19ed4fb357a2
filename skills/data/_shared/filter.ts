import { SkillError } from 'skillhand/skill';
import { quoted } from '../../_shared/wording.ts';
import type { Column } from './column.ts';
import { type Database, literal } from './database.ts';
import { readDate } from './dates.ts';
import { columnNames, findColumn, matchColumn, refuseIfAmbiguous } from './find-column.ts';
import { readNumber } from './numbers.ts';
import { tidy } from './source.ts';
import { exactSql, type Table } from './table.ts';

/** Splits only before another comparison, so that "team = Research and Development" stays whole. */
const AND = /\s+and\s+(?=(?:(?!\sand\s)[^=<>])+[=<>])/i;
const CONDITION = /^(?<name>[^=<>!]+)(?<operator>!=|<>|[<>=]=?)(?<wanted>.*)$/s;
const QUARTER = /^(?:(\d{4})[ -]?)?Q([1-4])(?: (\d{4}))?$/i;
const MONTHS = ['January to March', 'April to June', 'July to September', 'October to December'];

/** The rows that meet a filter such as "quarter = Q3 and revenue > 100". A bare "Q3" matches in any column. */
export async function filtered(db: Database, table: Table, filter?: string): Promise<Table> {
  if (!filter?.trim()) return table;
  const tests = filter.split(AND).map((condition) => compile(table, condition));
  // A table's own "Q3" comes first, since it may be of a financial year.
  for (const { test, notes } of [{ test: tests.join(' AND '), notes: [] }, ...calendarQuarter(table, filter)]) {
    const sql = `(FROM ${table.sql} WHERE ${test})`;
    const [rowCount] = await db.row<[number]>(`SELECT count(*)::INT FROM ${sql}`);
    if (rowCount > 0) return { ...table, sql, rowCount, notes: [...table.notes, ...notes] };
  }
  const hint = `Write the filter as column = value. The columns are: ${columnNames(table)}.`;
  throw new SkillError(422, `No row of ${table.label} matches ${quoted(filter)}. ${hint}`);
}

/** Reads "Q3" or "Q3 2026" by the dates of a table that has one column of them, and none of quarters. */
function calendarQuarter(table: Table, filter: string): { test: string; notes: string[] }[] {
  const [, yearBefore, quarter, year = yearBefore] = QUARTER.exec(filter.trim()) ?? [];
  const [dates, otherDates] = table.columns.filter(({ type }) => type === 'date');
  if (!quarter || !dates || otherDates || matchColumn(table, 'quarter')) return [];
  const note = `Took Q${quarter} as ${MONTHS[Number(quarter) - 1]} ${year ?? 'of any year'}, by ${dates.name}.`;
  return [{ test: `${dates.sql} ^@ '${year ?? ''}' AND ceil(${dates.sql}[6:7]::INT / 3) = ${quarter}`, notes: [note] }];
}

function compile(table: Table, condition: string): string {
  const parts = CONDITION.exec(condition)?.groups;
  if (!parts) {
    const wanted = alternatives(condition).map((text) => `lower(${literal(text)})`);
    return `(${table.columns.map(({ sql }) => `lower(${sql}) IN (${wanted})`).join(' OR ')})`;
  }
  const { name = '', operator = '', wanted = '' } = parts;
  const column = findColumn(table, unquote(name));
  refuseIfAmbiguous(column);
  if (/^[<>]=?$/.test(operator)) {
    if (column.doubt) throw new SkillError(422, column.doubt.message);
    return comparison(column, operator, unquote(wanted));
  }
  const choices = column.type === 'text' ? alternatives(wanted) : wanted.split(/,\s+|\s+or\s+/i).map(unquote);
  const equals = choices.map((choice) => comparison(column, '=', choice)).join(' OR ');
  return `((${equals}) IS ${operator.startsWith('=') ? '' : 'NOT '}TRUE)`;
}

/** The whole text is a choice too, since a value may have a comma in it. */
function alternatives(text: string): string[] {
  return [text, ...text.split(/[,，、]|\s+or\s+/i)].map(unquote);
}

function unquote(text: string): string {
  return tidy(text).replace(/^(["'])(.*)\1$/, '$2');
}

function comparison(column: Column, operator: string, wanted: string): string {
  const { type, name, sql } = column;
  if (type === 'text') return `lower(${sql}) ${operator} lower(${literal(wanted)})`;
  if (type === 'number') {
    const digits = readNumber(wanted)?.point;
    if (!digits) throw new SkillError(400, `Column ${name} holds numbers, and ${quoted(wanted)} is not one.`);
    return `${exactSql(column)} ${operator} ${digits}`;
  }
  const reading = readDate(wanted);
  const isCertain = reading && (!reading.dmy || !reading.mdy || reading.dmy === reading.mdy);
  const start = isCertain ? (reading.dmy ?? reading.mdy) : /^\d{4}(-\d\d)?$/.exec(wanted)?.[0];
  if (!start) throw new SkillError(400, `Write ${quoted(wanted)} as 2026-07-31, 2026-07 or 2026 to filter on ${name}.`);
  return `left(${sql}, ${start.length}) ${operator} ${literal(start)}`;
}
