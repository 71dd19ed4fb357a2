import type { Command } from 'commander';
import { examples, exitWith, withJson } from './options.ts';

export function addOperating(program: Command): void {
  withJson(program.command('doctor'))
    .description('check each link, from Node to each skill, and say how to mend what fails')
    .option('--stage <name>', 'check a stage on AWS, and what it takes to deploy it')
    .addHelpText('after', examples('doctor', 'doctor --stage prod'))
    .action(exitWith(async (options) => (await import('../commands/doctor.ts')).doctor(options)));
  withJson(program.command('backup <file>'))
    .description("write this machine's data to one file, whether or not the bot is running")
    .addHelpText('after', examples('backup /var/backups/skillhand.tar.gz'))
    .action(exitWith(async (file, options) => (await import('../commands/backup.ts')).backup(file, options)));
  withJson(program.command('restore <file>'))
    .description("put a backup in place of this machine's data, which is kept beside it")
    .addHelpText('after', examples('restore /var/backups/skillhand.tar.gz'))
    .action(exitWith(async (file, options) => (await import('../commands/backup.ts')).restore(file, options)));
  withJson(program.command('salvage'))
    .description('go on with what can be read of a damaged data folder, where there is no backup')
    .action(exitWith(async (options) => (await import('../commands/backup.ts')).salvage(options)));
  withJson(program.command('permissions'))
    .description('show what each skill can reach')
    .option('--since <file>', 'show the difference from an earlier --json report')
    .addHelpText('after', examples('permissions --json > permissions.json', 'permissions --since permissions.json'))
    .action(exitWith(async (options) => (await import('../commands/permissions.ts')).permissions(options)));
}
