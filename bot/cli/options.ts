import { type Command, Option as Flag, InvalidArgumentError } from 'commander';
import type { Option } from '../operations/commands/command.ts';

const GROUPS: Record<string, string> = {
  skill: 'list, check, run and administer skills',
  project: 'start templates, and steer runs',
  schedule: 'start templates at set times',
  knowledge: 'load the documents that answers come from',
  audit: 'search, export and verify the journal',
  token: 'give people tokens for the MCP server',
  user: "export or erase a person's data",
};

export function groupOf(program: Command, name: string): Command {
  return program.commands.find((it) => it.name() === name) ?? program.command(name).description(GROUPS[name] ?? '');
}

/** A command's action. Each imports its code only when it runs, so that `--help` stays quick. */
export function exitWith<Args extends unknown[]>(
  act: (...args: Args) => Promise<number>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await act(...args);
  };
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(value);
}

export function withJson(command: Command): Command {
  return command.option('--json', 'print only JSON');
}

/** For a command that works on a bot's runs or records, which may be those of a deployed stage. */
export function onBot(command: Command, json = 'print only JSON'): Command {
  return command
    .option('--json', json)
    .option('--stage <name>', 'use this stage on AWS, and not this machine')
    .hook('preAction', async () => (await import('./connect.ts')).chooseStage(command.opts().stage));
}

export function withOptions(command: Command, options: Option[] = []): Command {
  for (const { flags, description, kind, default: fallback } of options) {
    const flag = new Flag(flags, description).default(fallback);
    command.addOption(kind ? flag.argParser<unknown>({ repeated, count }[kind] as typeof count) : flag);
  }
  return command;
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  skillhand ${line}`).join('\n')}`;
}
