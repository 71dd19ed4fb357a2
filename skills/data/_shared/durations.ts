import { type Database, matches } from './database.ts';
import type { ReadOptions } from './options.ts';
import { type Grid, TYPED } from './source.ts';

export const DURATION = /^ *-?\d{1,6}:[0-5]\d(?::[0-5]\d(?:\.\d+)?)? *$/;
const UNITS = { hours: [3600, 'h'], minutes: [60, 'min'], seconds: [1, 's'] };

/** Rewrites 37:30:00 as 37.5 h before anything else reads the grid, so that a row of totals is found as any other. */
export async function countDurations(db: Database, { table, cells }: Grid, { durations }: ReadOptions): Promise<void> {
  if (!durations) return;
  const [seconds, unit] = UNITS[durations];
  const changes = cells.map((cell) => {
    const count = `(epoch(trim(${cell})::INTERVAL) / ${seconds})::DECIMAL(18, 6)::VARCHAR`;
    return `${cell} = if(${matches(cell, DURATION)}, rtrim(rtrim(${count}, '0'), '.') || ' ${unit}${TYPED}', ${cell})`;
  });
  await db.rows(`UPDATE ${table} SET ${changes}`);
}
