import type { Command } from 'commander';
import { examples, exitWith, withJson } from '../options.ts';

export function addPermissions(program: Command): void {
  withJson(program.command('permissions'))
    .description('show what each skill can reach')
    .option('--since <file>', 'show the difference from an earlier --json report')
    .addHelpText('after', examples('permissions --json > permissions.json', 'permissions --since permissions.json'))
    .action(exitWith(async (options) => (await import('./show.ts')).permissions(options)));
}
