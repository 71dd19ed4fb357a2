import type { Command } from 'commander';
import { examples, exitWith, withJson } from '../options.ts';

export function addServers(program: Command): void {
  program
    .command('dev')
    .description('start the bot and its playground page, with no accounts')
    .action(exitWith(async () => (await import('./servers.ts')).dev()));
  program
    .command('serve')
    .description('run the bot on this machine, for a Slack workspace')
    .action(exitWith(async () => (await import('./servers.ts')).serve()));
}

export function addMachine(program: Command): void {
  withJson(program.command('backup <file>'))
    .description("write this machine's data to one file, whether or not the bot is running")
    .addHelpText('after', examples('backup /var/backups/skillhand.tar.gz'))
    .action(exitWith(async (file, options) => (await import('./backup.ts')).backup(file, options)));
  withJson(program.command('restore <file>'))
    .description("put a backup in place of this machine's data, which is kept beside it")
    .addHelpText('after', examples('restore /var/backups/skillhand.tar.gz'))
    .action(exitWith(async (file, options) => (await import('./backup.ts')).restore(file, options)));
  withJson(program.command('salvage'))
    .description('go on with what can be read of a damaged data folder, where there is no backup')
    .action(exitWith(async (options) => (await import('./backup.ts')).salvage(options)));
  program
    .command('manifest')
    .description('print the manifest from which to create the Slack app')
    .option('--url <url>', 'where Slack reaches the bot (default: Socket Mode)')
    .option('--suffix <name>', 'tells a second app apart, as in /project-staging')
    .option('--json', 'print only JSON, as it does anyway')
    .action(exitWith(async (options) => (await import('./manifest.ts')).manifest(options)));
}
