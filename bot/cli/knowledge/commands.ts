import type { Command } from 'commander';
import { examples, exitWith, groupOf, onBot } from '../options.ts';

export function addKnowledge(program: Command): void {
  onBot(groupOf(program, 'knowledge').command('add <path...>'))
    .description('add or refresh files and folders')
    .option('--channel <id>', "the Slack channel whose knowledge they join (default: the command line's own)")
    .option('--encoding <name>', 'of text and HTML files, such as gbk (default: detected)')
    .option('-y, --yes', 'changes nothing: giving the command confirms it')
    .addHelpText('after', examples('knowledge add handbook/ faq.docx --channel C0123'))
    .action(exitWith(async (paths, options) => (await import('./add.ts')).add(paths, options)));
}
