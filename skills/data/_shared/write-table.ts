import Big from 'big.js';
import { SkillError, type z } from 'skillhand/skill';
import type { Cell } from 'write-excel-file/node';
import { grouped, listed, shortened } from '../../_shared/wording.ts';
import type { Column } from './column.ts';
import { type Database, identifier, listOf, literal } from './database.ts';
import { fieldSql, isPlainText } from './formula-guard.ts';
import { MAX_ROWS, MAX_XLSX_CELLS, type tableResult } from './options.ts';

const PREVIEW_CELLS = 400;
const PREVIEW_TEXT_LENGTH = 200;
const MAX_OUTPUT_MB = 150;
const MAX_XLSX_TEXT_LENGTH = 32_767;
/** What both a float and a spreadsheet hold without rounding. */
const EXACT_DIGITS = 15;
export const RESULT_CSV = 'result.csv';

export interface OutputTable {
  /** The file's name, without an extension. */
  name: string;
  format: 'csv' | 'xlsx' | 'excel';
  columns: Column[];
  /** What goes after FROM. */
  from: string;
  /** Whether a join in it loses the order of the lines. */
  isJoined?: boolean;
}

export type WrittenTable = z.output<typeof tableResult>;

export async function writeTable(db: Database, table: OutputTable, previewRows = 5): Promise<WrittenTable> {
  const { name, columns } = table;
  const format = table.format === 'csv' ? 'csv' : 'xlsx';
  const path = db.path(format === 'csv' ? RESULT_CSV : 'result.xlsx');
  const rows = await countWithinLimits(db, table);
  await (format === 'csv' ? writeCsv : writeXlsx)(db, path, table);
  const limit = Math.min(previewRows, Math.ceil(PREVIEW_CELLS / columns.length));
  const first = await db.rows<(string | null)[]>(`${selection(table)} LIMIT ${limit}`);
  const preview = first.map((row) => Object.fromEntries(columns.map((column, at) => previewed(column, row[at]))));
  return { file: await db.call.write(`${name}.${format}`, { path }), rows, preview };
}

function previewed({ name, type }: Column, value: string | null = null): [string, string | number | null] {
  return [name, value && (type === 'number' && fitsFloat(value) ? +value : shortened(value, PREVIEW_TEXT_LENGTH))];
}

export function stem(fileName: string): string {
  return fileName.replace(/\.[^.]*$/, '');
}

/** Numbers are written bare so that they can be added up, and the message must then say what they count. */
export function unitsNote(columns: Column[], format: OutputTable['format']): string[] {
  const isBare = ({ unit }: Column): unknown => unit && (unit !== '%' || format === 'csv');
  const units = columns.filter(isBare).map(({ name, unit }) => `${name} in ${unit}`);
  return units.length > 0 ? [`Written as bare numbers: ${listed(units, 5)}.`] : [];
}

function selection({ columns, from, isJoined }: OutputTable, fields = columns.map(({ sql }) => sql)): string {
  return `SELECT ${fields} FROM ${from} ${isJoined ? 'ORDER BY line' : ''}`;
}

/** A join can write far more than was read, so the result is measured first. */
async function countWithinLimits(db: Database, { columns, from, format }: OutputTable): Promise<number> {
  const sizes = ['0', ...columns.flatMap(({ sql, type }) => (type === 'text' ? `coalesce(strlen(${sql}), 0)` : []))];
  const [rows, bytes, longest] = await db.row<[number, number, number]>(
    `SELECT count(*)::INT, sum(${sizes.join(' + ')})::DOUBLE, max(greatest(${sizes}))::INT FROM ${from}`,
  );
  if (rows > MAX_ROWS || bytes + rows * columns.length > MAX_OUTPUT_MB * 1e6) {
    const limit = `${grouped(MAX_ROWS)} rows or ${MAX_OUTPUT_MB} MB`;
    throw new SkillError(413, `The result is past the limit of ${limit}. Ask for a smaller part of it.`);
  }
  if (format === 'csv' || (rows * columns.length <= MAX_XLSX_CELLS && longest <= MAX_XLSX_TEXT_LENGTH)) return rows;
  const limit = `${grouped(MAX_XLSX_CELLS)} cells of ${grouped(MAX_XLSX_TEXT_LENGTH)} bytes`;
  throw new SkillError(413, `The result is past the XLSX limit of ${limit}. Use format=csv.`);
}

async function writeCsv(db: Database, path: string, table: OutputTable): Promise<void> {
  const { columns } = table;
  const given = columns.map(({ name }) => name);
  const names = given.every(isPlainText)
    ? given
    : await db.rows<[string]>(`SELECT ${fieldSql('name')} FROM unnest(${listOf(given)}) AS t(name)`);
  // Excel needs the byte-order mark to read UTF-8.
  const heading = (at: number): string => identifier(`${at === 0 ? '\ufeff' : ''}${names[at]}`);
  const fields = columns.map(
    (it, at) => `${it.type === 'text' && !it.isPlain ? fieldSql(it.sql) : it.sql} AS ${heading(at)}`,
  );
  await db.rows(`COPY (${selection(table, fields)}) TO ${literal(path)} (QUOTE '', ESCAPE '')`);
}

async function writeXlsx(db: Database, path: string, table: OutputTable): Promise<void> {
  const { columns } = table;
  const rows = await db.rows<(string | null)[]>(selection(table));
  const head = columns.map(({ name }): Cell => ({ type: String, value: name, fontWeight: 'bold' }));
  const body = rows.map((row) => columns.map((column, at) => sheetCell(row[at] ?? null, column)));
  const widths = columns.map(({ name }) => ({ width: Math.max(name.length + 2, 18) }));
  const { default: writeWorkbook } = await import('write-excel-file/node');
  await writeWorkbook([head, ...body], { columns: widths, stickyRowsCount: 1 }).toFile(path);
}

/** A cell of type String is text whatever it starts with. */
function sheetCell(value: string | null, { type, unit, extent }: Column): Cell {
  if (value === null) return null;
  if (type === 'number' && unit === '%' && fitsFloat(value)) {
    const format = `${(0).toFixed(Math.min(extent?.decimals ?? 0, 6))}%`;
    return { type: Number, value: Number(new Big(value).times('0.01')), format };
  }
  if (type === 'number' && fitsFloat(value)) return { type: Number, value: Number(value) };
  const moment = type === 'date' && /^(?:19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?$/.exec(value);
  if (!moment) return { type: String, value };
  const [, time] = moment;
  const date = new Date(time ? `${value.replace(' ', 'T')}Z` : value);
  return { type: Date, value: date, format: time ? 'yyyy-mm-dd hh:mm:ss' : 'yyyy-mm-dd' };
}

function fitsFloat(digits: string): boolean {
  return Math.abs(Number(digits)) < 10 ** EXACT_DIGITS && new Big(digits).c.length <= EXACT_DIGITS;
}
