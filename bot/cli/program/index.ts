import { Command, CommanderError } from 'commander';
import { UsageError } from '../../errors.ts';
import { EXIT, tell } from '../output.ts';
import { addAudit } from './audit.ts';
import { addAuthoring } from './authoring.ts';
import { addKnowledge } from './knowledge.ts';
import { addOperating } from './operate.ts';
import { examples, exitWith, repeated, withResult } from './options.ts';
import { addProject } from './project.ts';
import { addRouting } from './routing.ts';
import { addSchedule } from './schedule.ts';
import { addSkill } from './skill.ts';

const EXIT_STATUSES =
  '\nExit status: 0 success, 1 a failed or refused run, 2 wrong usage or configuration, 3 waiting on a person.';

const STAGED_GROUPS = ['ask', 'skill', 'project', 'schedule', 'knowledge', 'audit', 'user'];
/** These are about the files in the folder, wherever they may be deployed. */
const FOLDER_COMMANDS = ['check', 'new', 'import', 'test'];

export function createProgram(): Command {
  const program = new Command('skillhand')
    .description('A Slack bot that does real work, with a receipt for all of it.')
    .exitOverride()
    .showHelpAfterError('Add --help for usage.')
    .addHelpText(
      'after',
      examples('dev', 'ask "chart revenue by region" --file sales.csv --out .', 'project templates'),
    )
    .addHelpText('after', EXIT_STATUSES);

  program
    .command('dev')
    .description('start the bot and its playground page, with no accounts')
    .action(exitWith(async () => (await import('../commands/servers.ts')).dev()));
  program
    .command('serve')
    .description('run the bot on this machine, for a Slack workspace')
    .action(exitWith(async () => (await import('../commands/servers.ts')).serve()));
  withResult(program.command('ask [text...]'))
    .description('make one request in plain words')
    .option('--file <path>', 'attach a file; may be repeated', repeated)
    .addHelpText('after', examples('ask "chart revenue by region" --file sales.csv --out .'))
    .action(exitWith(async (words, options) => (await import('../commands/ask.ts')).ask(words, options)));

  addSkill(program);
  addProject(program);
  addSchedule(program);
  addKnowledge(program);
  addAudit(program);
  addRouting(program);
  addAuthoring(program);
  addOperating(program);

  program
    .command('manifest')
    .description('print the manifest from which to create the Slack app')
    .option('--url <url>', 'where Slack reaches the bot (default: Socket Mode)')
    .option('--suffix <name>', 'tells a second app apart, as in /project-staging')
    .option('--json', 'print only JSON, as it does anyway')
    .action(exitWith(async (options) => (await import('../commands/manifest.ts')).manifest(options)));
  addStageOption(program);
  return program;
}

/** Every command that works on a bot's runs or records can work on a deployed stage's. */
function addStageOption(program: Command): void {
  const leavesOf = (command: Command): Command[] =>
    command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
  const commands = program.commands.filter((it) => STAGED_GROUPS.includes(it.name())).flatMap(leavesOf);
  for (const command of commands.filter((it) => !FOLDER_COMMANDS.includes(it.name()))) {
    command
      .option('--stage <name>', 'use this stage on AWS, and not this machine')
      .hook('preAction', async () => (await import('../connect.ts')).chooseStage(command.opts().stage));
  }
}

/** A user's mistake is one message and exit status 2. Only a fault of Skillhand's own shows a stack trace. */
export async function main(argv: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    if (error instanceof UsageError) tell(error.message);
    else if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
}
