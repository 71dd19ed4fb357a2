import { Command, CommanderError } from 'commander';
import { UsageError } from '../errors.ts';
import { en } from '../language/en.ts';
import { COMMANDS } from '../operations/commands/index.ts';
import { addAudit } from './audit/commands.ts';
import { addAuthoring } from './authoring/commands.ts';
import { addDoctor } from './doctor/commands.ts';
import { addKnowledge } from './knowledge/commands.ts';
import { addMachine, addServers } from './machine/commands.ts';
import { examples, exitWith, groupOf, onBot, withOptions } from './options.ts';
import { EXIT, tell } from './output.ts';
import { addPermissions } from './permissions/commands.ts';
import { addRouting } from './routing/commands.ts';

const EXIT_STATUSES =
  '\nExit status: 0 success, 1 a failed or refused run, 2 wrong usage or configuration, 3 waiting on a person.';

/** The table's commands, and those that only the CLI has. Each of those is declared in the folder that does it. */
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
  const adders = [
    addServers,
    addTable,
    addKnowledge,
    addAudit,
    addRouting,
    addAuthoring,
    addDoctor,
    addMachine,
    addPermissions,
  ];
  for (const add of adders) add(program);
  return program;
}

function addTable(program: Command): void {
  for (const command of COMMANDS) {
    if (!command.usage) continue;
    const [, group, usage = ''] = /^(?:(\w+) (?=\w))?(.*)/.exec(command.usage) ?? [];
    const added = onBot((group ? groupOf(program, group) : program).command(usage)).description(en[command.summary]);
    if (command.examples) added.addHelpText('after', examples(...command.examples));
    withOptions(added, command.options).action(
      exitWith(async () => (await import('./run-command.ts')).runCommand(command, added.processedArgs, added.opts())),
    );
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
