import type { Command } from 'commander';
import { ADMIN_COMMANDS, type AdminCommand } from '../../operations/builtins/admin/commands.ts';
import { examples, exitWith, repeated, withJson, withResult } from './options.ts';

const load = (): Promise<typeof import('../commands/skill.ts')> => import('../commands/skill.ts');

export function addSkill(program: Command): void {
  const skill = program.command('skill').description('list, check, run and administer skills');

  withJson(skill.command('list'))
    .description('list the skills, and what those that are off lack')
    .action(exitWith(async (options) => (await load()).list(options)));
  withJson(skill.command('show <id>'))
    .description("show a skill's parameters, rights and limits")
    .action(exitWith(async (id, options) => (await load()).show(id, options)));
  withJson(skill.command('check'))
    .description('find faults in skills and templates')
    .action(exitWith(async (options) => (await load()).check(options)));
  withResult(skill.command('run <id>'))
    .description('run one skill through the gate')
    .option('--input <json>', 'its arguments')
    .option('--file <param=path>', 'a file parameter; repeat it to fill a list', repeated)
    .addHelpText('after', examples('skill run data.data_stats --file table=sales.csv'))
    .action(exitWith(async (id, options) => (await import('../commands/skill-run.ts')).runSkill(id, options)));
  for (const command of ADMIN_COMMANDS) addAdminCommand(skill, command);
}

function addAdminCommand(skill: Command, command: AdminCommand): void {
  const { name, summary, required, optional = [] } = command;
  const usage = [name, ...required.map((word) => `<${word}>`), ...optional.map((word) => `[${word}]`)].join(' ');
  const added = withJson(skill.command(usage)).description(summary);
  added.action(
    exitWith(async () => (await import('../commands/skill-admin.ts')).administer(command, added.args, added.opts())),
  );
}
