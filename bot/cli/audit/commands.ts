import type { Command } from 'commander';
import { FILTERS } from '../../operations/commands/audit.ts';
import { exitWith, groupOf, onBot, withOptions } from '../options.ts';

const records = (): Promise<typeof import('./records.ts')> => import('./records.ts');
const proofs = (): Promise<typeof import('./proofs.ts')> => import('./proofs.ts');
const ONLY_JSON = 'print only JSON, as it does anyway';

export function addAudit(program: Command): void {
  const audit = groupOf(program, 'audit');
  onBot(audit.command('show <run>'))
    .description('print a run and its events')
    .action(exitWith(async (id, options) => (await records()).show(id, options)));
  onBot(audit.command('export'), ONLY_JSON)
    .description('print every event of every run, one a line as JSON')
    .action(exitWith(async () => (await proofs()).exportAll()));
  onBot(audit.command('verify'))
    .description('check that nothing was edited, removed, reordered or inserted')
    .option('--file <export>', 'check this export instead of the store')
    .action(exitWith(async (options) => (await proofs()).verify(options)));
  withOptions(onBot(audit.command('feedback'), ONLY_JSON), FILTERS)
    .description('print the requests whose answers got a thumbs-down, as cases for eval')
    .action(exitWith(async (options) => (await records()).feedback(options)));
}
