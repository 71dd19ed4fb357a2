import type { Column } from './column.ts';
import type { Database } from './database.ts';
import { comparableSql } from './table.ts';

/** Finds the rows whose key an earlier one has, or with `last` a later one. Gives a WHERE that leaves them out. */
export async function findRepeats(
  db: Database,
  from: string,
  key: Column[],
  keep: 'first' | 'last' = 'first',
): Promise<{ count: number; isKept: string }> {
  const [repeats, values] = [db.newName(), key.map(comparableSql)];
  const hash = `hash(${key.map(({ sql, type }) => (type === 'number' ? `TRY_CAST(${sql} AS DOUBLE)` : sql))})`;
  // Hashes narrow it down cheaply, and the values themselves decide.
  const [[shared] = []] = await db.rows(`CREATE TABLE ${repeats}_hashes AS
    SELECT ${hash} FROM ${from} GROUP BY 1 HAVING count(*) > 1; FROM ${repeats}_hashes LIMIT 1`);
  if (shared === undefined) return { count: 0, isKept: 'true' };
  const [count] = await db.row<[number]>(`CREATE TABLE ${repeats} AS SELECT line FROM ${from}
      WHERE ${hash} IN (FROM ${repeats}_hashes)
      QUALIFY row_number() OVER (PARTITION BY ${values} ORDER BY line ${keep === 'last' ? 'DESC' : 'ASC'}) > 1;
    SELECT count(*)::INT FROM ${repeats}`);
  return { count, isKept: `line NOT IN (FROM ${repeats})` };
}
