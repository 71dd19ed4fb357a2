import { isUtf8 } from 'node:buffer';
import { type FileRef, readText, SkillError } from 'skillhand/skill';
import { csvSource, loadRows } from './csv-source.ts';
import type { Database } from './database.ts';
import { jsonSource } from './json-source.ts';
import { MAX_TEXT_MB, type ReadOptions } from './options.ts';
import { refuseOver } from './source.ts';
import { type Table, toTable } from './table.ts';

/** A zip, the old XLS format, and the XML or HTML that many systems export under the name of a workbook. */
const WORKBOOK = /^(?:504b0304|d0cf11e0|(?:efbbbf)?3c.* .*\.xlsx?$)/i;

export async function readTable(db: Database, file: FileRef, options: ReadOptions): Promise<Table> {
  return (await readTables(db, file, options, false))[0] as Table;
}

/** With `all`, a workbook gives a table for each visible sheet that has one, unless `sheet` picks one. */
export async function readTables(db: Database, file: FileRef, options: ReadOptions, all = true): Promise<Table[]> {
  const { name } = file;
  refuseOversized([file]);
  if (file.size === 0) throw new SkillError(422, `${name} is empty. Export it again.`);
  const bytes = await db.call.read(file);
  if (!WORKBOOK.test(`${bytes.toString('hex', 0, 4)} ${name}`)) {
    const { utf8, notes } = await asUtf8(bytes, name, options.encoding);
    const isJson = /\.(jsonl?|ndjson)$/i.test(name) || /^\s*(\[\s*)?\{\s*"/.test(utf8.toString('utf8', 0, 1000));
    return [await toTable(db, { ...(await (isJson ? jsonSource : csvSource)(db, name, utf8)), notes }, options)];
  }
  const { chooseSheets, readSheets } = await import('./workbook.ts');
  const tables: Table[] = [];
  for (const { rows, ...sheet } of chooseSheets(readSheets(bytes, name, options), name, options.sheet, all)) {
    const grid = await loadRows(db, sheet.label, rows);
    tables.push(await toTable(db, { ...sheet, ...grid, widths: undefined }, options));
  }
  return tables;
}

/** The limit holds for a call's files together, and is checked before any is fetched. */
export function refuseOversized(files: FileRef[]): void {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  refuseOver(MAX_TEXT_MB, bytes, files.map(({ name }) => name).join(' with '));
}

/** DuckDB reads UTF-8 itself, so that is not decoded only to be encoded again. */
async function asUtf8(bytes: Buffer, name: string, encoding?: string): Promise<{ utf8: Buffer; notes: string[] }> {
  const isPlain = isUtf8(bytes) && !bytes.includes(0) && bytes.toString('latin1', 0, 5) !== '%PDF-';
  if (isPlain && !encoding) return { utf8: bytes, notes: [] };
  const { text, guess } = await readText(bytes, { name, encoding }).catch((error) => {
    if (!(error instanceof SkillError && error.code === 415)) throw error;
    throw new SkillError(415, `${name} is not a table. Send it as CSV, TSV, XLSX, XLS, ODS, JSON or JSON Lines.`);
  });
  const notes = guess ? [`Read ${name} as ${guess}; if its letters look wrong, set encoding.`] : [];
  return { utf8: Buffer.from(text), notes };
}
