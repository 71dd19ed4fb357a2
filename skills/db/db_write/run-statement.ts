import { type Call, counted, SkillError } from 'skillhand/skill';
import { commit, inTransaction, oneStatement } from 'skillhand/sql';
import type { Statement } from './statements.ts';

/** Returns the number of rows that changed. */
export function runStatement({ sql, max_rows }: Statement, values: unknown[], call: Call): Promise<number> {
  return inTransaction('DB_WRITE_URL', 'READ WRITE', call, async (client) => {
    const changed = (await client.query(oneStatement(sql, values))).rowCount ?? 0;
    if (changed > max_rows) {
      const rows = counted(changed, 'row');
      throw new SkillError(
        409,
        `That would change ${rows}, and the statement's max_rows is ${max_rows}. Nothing was changed.`,
      );
    }
    await commit(client);
    return changed;
  });
}
