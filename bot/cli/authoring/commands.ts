import type { Command } from 'commander';
import { examples, exitWith, groupOf, withJson } from '../options.ts';

const load = (): Promise<typeof import('./create.ts')> => import('./create.ts');

export function addAuthoring(program: Command): void {
  program
    .command('init <dir>')
    .description("make a repository for your team's own skills, which depends on this Skillhand")
    .option('--no-install', 'write the files, and leave npm install to you')
    .option('--bare', 'turn no shipped skill on, for the smallest install')
    .addHelpText('after', examples('init team-bot'))
    .action(exitWith(async (dir, options) => (await load()).init(dir, options)));
  program
    .command('install')
    .description('install the libraries that the skills which are on need')
    .option('--embeddings', "also the local embedding model's runtime, to route and search by meaning")
    .option('--aws', 'also CDK, and that runtime unless aws.bot_env turns it off')
    .addHelpText('after', examples('install', 'install --aws'))
    .action(exitWith(async (options) => (await load()).installPackages(options)));

  const skill = groupOf(program, 'skill');
  withJson(skill.command('check'))
    .description('find faults in skills and templates')
    .action(exitWith(async (options) => (await import('./check.ts')).check(options)));
  skill
    .command('new <id>')
    .description('write a working skill, with its test and eval cases')
    .option('--python', 'in Python, not TypeScript')
    .addHelpText('after', examples('skill new billing.find_invoice', 'skill new oncall.lookup --python'))
    .action(exitWith(async (id, options) => (await load()).createSkill(id, options)));
  skill
    .command('import <file>')
    .description('write skills without code from operations of an OpenAPI file')
    .option('--operation <id...>', 'the operations to import; without it, they are listed')
    .option('--domain <name>', "the skills' domain (default: from the API's title)")
    .option('--base-url <url>', "the API's address (default: the file's first server)")
    .addHelpText(
      'after',
      examples('skill import billing.yaml', 'skill import billing.yaml --operation getInvoice --domain billing'),
    )
    .action(exitWith(async (file, options) => (await import('./import.ts')).importSkills(file, options)));
}
