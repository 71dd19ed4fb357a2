import type { Command } from 'commander';
import { UsageError } from '../../errors.ts';
import { examples, exitWith, groupOf, withJson } from '../options.ts';
import type { McpOptions } from './import-mcp.ts';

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
    .command('import [file]')
    .description("make skills of an OpenAPI file's operations, or of an MCP server's tools")
    .option('--operation <id...>', 'the operations to import; without it, they are listed')
    .option('--domain <name>', "the skills' domain (default: from the API's title)")
    .option('--base-url <url>', "the API's address (default: the file's first server)")
    .option('--mcp <url>', 'the address of an MCP server')
    .option('--mcp-command <line>', 'a program that is an MCP server, with its arguments')
    .option('--tool <name...>', "the server's tools to pin (default: all)")
    .option('--trust-hints', 'believe the server that a tool is read-only or idempotent')
    .option('--secret <name...>', "a remote server's token, or a program's secret variables")
    .option('--header <name>', 'the header for that token (default: Authorization, as a bearer token)')
    .option('--env <name...>', "a program's other variables")
    .option('--connection <name>', 'each person uses the server as themselves, by this connection in skillhand.yaml')
    .option('--client-id <id>', 'your app with a server that asks for a sign-in (default: the bot registers itself)')
    .option('--client-secret <name>', "the secret that holds that app's client secret")
    .option('--examples', 'have the model write example requests for each tool')
    .addHelpText(
      'after',
      examples(
        'skill import billing.yaml',
        'skill import billing.yaml --operation getInvoice --domain billing',
        'skill import --mcp https://mcp.example.com/mcp --domain tracker --secret TRACKER_TOKEN',
        'skill import --mcp-command "npx @modelcontextprotocol/server-memory" --domain graph',
        'skill import --domain tracker',
      ),
    )
    .action(exitWith(importSkills));
}

async function importSkills(file: string | undefined, options: McpOptions): Promise<number> {
  if (!file) return (await import('./import-mcp.ts')).importMcp(options);
  if (options.mcp || options.mcpCommand)
    throw new UsageError('Give an OpenAPI file or an MCP server, not both. Put a command in quotes.');
  return (await import('./import.ts')).importSkills(file, options);
}
