import { counted, defineSkill, requiredSetting, z } from 'skillhand/skill';
import { findStatement, parseStatements, valuesFor } from './statements.ts';

export default defineSkill({
  version: '1.0.0',
  display_name: 'Change the database',
  description:
    "Changes records in the team's PostgreSQL database by running a named statement that the operator configured.",
  not_for: 'Reading data, or running SQL that is not configured.',
  keywords: ['database', 'postgres', 'update record', 'insert', 'statement', '数据库', '写入', '更新记录'],
  patterns: [
    String.raw`^(?:run|execute) (?:the )?(?:db |database )?statement (?<statement>[\w-]+)(?:\s+(?:with )?(?<params>\{[\s\S]*\}))?$`,
    String.raw`^执行(?:数据库)?语句\s*(?<statement>[\w-]+)(?:\s*(?<params>\{[\s\S]*\}))?$`,
  ],
  examples: [
    'run statement extend_trial with {"account": 42, "days": 14}',
    'update the database to extend the trial of account 42 by 14 days',
    '执行数据库语句 extend_trial {"account": 42, "days": 14}',
  ],
  runbook: 'An unknown statement name changes nothing, and is answered with the configured names and their parameters.',
  limits: 'One configured statement, 20 seconds, and the number of rows that the operator allows it (default 1).',
  input: z.object({
    statement: z.string().min(1).max(100).describe('The name of a configured statement.'),
    params: z
      .record(z.string(), z.union([z.string().max(100_000), z.number(), z.boolean(), z.null()]))
      .optional()
      .describe("The statement's parameters, by name."),
  }),
  output: z.object({ statement: z.string(), rows_changed: z.int() }),
  aliases: { statement: ['name'], params: ['values', 'parameters'] },
  effect: 'irreversible',
  timeout_ms: 30_000,
  memory_mb: 256,
  max_files: 0,
  uses: { network: 'vpc', secrets: ['DB_WRITE_URL'], env: ['DB_STATEMENTS'] },
  requires: ['DB_WRITE_URL', 'DB_STATEMENTS'],
  packages: ['pg'],

  async run({ statement: name, params = {} }, call) {
    const statement = findStatement(requiredSetting(call, 'DB_STATEMENTS'), name);
    const values = valuesFor(name, statement, params);
    const { runStatement } = await import('./run-statement.ts');
    const changed = await runStatement(statement, values, call);
    return {
      message:
        changed === 0 ? `${name} matched no rows, so nothing changed.` : `${name} changed ${counted(changed, 'row')}.`,
      data: { statement: name, rows_changed: changed },
    };
  },

  async health(call) {
    parseStatements(requiredSetting(call, 'DB_STATEMENTS'));
    const { inTransaction } = await import('skillhand/sql');
    await inTransaction('DB_WRITE_URL', 'READ ONLY', call, (client) => client.query('SELECT 1'));
  },
});
