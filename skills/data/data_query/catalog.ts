import { listed } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import { type Database, identifier } from '../_shared/database.ts';
import { readTables } from '../_shared/read-table.ts';
import { type Table, uniqueNames } from '../_shared/table.ts';
import { stem } from '../_shared/write-table.ts';
import type { Input } from './skill.ts';

/** Longer fractions are measurements, and multiplying them as decimals would overflow. */
const MAX_EXACT_DECIMALS = 9;

export interface NamedTable extends Table {
  name: string;
  /** t1, t2, ... by position. Absent if a file has taken that name. */
  alias?: string;
}

/** Each table is a typed view, so that a query pays only for the columns that it uses. */
export async function readCatalog(input: Input, db: Database): Promise<NamedTable[]> {
  const found: NamedTable[] = [];
  for (const file of input.tables) {
    const [sheets, title] = [await readTables(db, file, input), stem(file.name)];
    found.push(...sheets.map((it) => ({ ...it, name: sqlName(sheets.length > 1 ? `${title}_${it.sheet}` : title) })));
  }
  const names = uniqueNames(found.map(({ name }) => name));
  const aliasAt = (at: number): string | undefined => (names.includes(`t${at + 1}`) ? undefined : `t${at + 1}`);
  const tables = found.map((table, at) => ({ ...table, name: names[at] ?? table.name, alias: aliasAt(at) }));
  const views = tables.flatMap(({ name, alias, columns, sql }) => {
    const typed = columns.map((column) => {
      const scale = column.unit === '%' && input.percent === 'fraction' ? ' * 0.01' : '';
      return `${column.sql}::${sqlType(column)}${scale} AS ${identifier(column.name)}`;
    });
    return [name, alias ?? []].flat().map((view) => `CREATE VIEW ${identifier(view)} AS SELECT ${typed} FROM ${sql}`);
  });
  await db.rows(views.join(';'));
  return tables;
}

function sqlType({ type, extent, clock }: Column): string {
  if (type === 'date') return { day: 'DATE', local: 'TIMESTAMP', zoned: 'TIMESTAMPTZ' }[clock ?? 'day'];
  if (!extent) return 'VARCHAR';
  if (extent.decimals > MAX_EXACT_DECIMALS || extent.largest >= 1e18) return 'DOUBLE';
  return extent.decimals === 0 ? 'BIGINT' : `DECIMAL(38,${extent.decimals})`;
}

export function describeCatalog(tables: NamedTable[], withTypes = false): string {
  const described = tables.map(({ name, alias, columns }) => {
    const names = columns.map((column) => (withTypes ? `${column.name} ${column.type}` : column.name));
    return `${name}${alias ? ` or ${alias}` : ''} (${listed(names, withTypes ? 100 : 40)})`;
  });
  return `Tables: ${described.join('; ')}.`;
}

function sqlName(title: string): string {
  const words = title
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ['sheet'];
  // An unquoted name cannot start with a digit.
  return words.join('_').replace(/^\d/, 't_$&');
}
