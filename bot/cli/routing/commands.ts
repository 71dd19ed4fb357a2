import type { Command } from 'commander';
import { count, examples, exitWith, withJson } from '../options.ts';

export function addRouting(program: Command): void {
  program
    .command('route')
    .description("print the router's candidates for each query in a file")
    .requiredOption('--catalog <file>', 'the skills, as a JSON array')
    .requiredOption('--queries <file>', 'one JSON object a line, each with a text')
    .option('--top <count>', 'how many candidates', count, 5)
    .option('--lexical', 'use no embeddings')
    .addHelpText('after', examples('route --catalog skills.json --queries queries.jsonl --top 5'))
    .action(async (options) => (await import('./route.ts')).route(options, process.env));

  withJson(program.command('eval'))
    .description('score routing and arguments, on your own skills or on a labelled file')
    .option('--catalog <file>', 'score these skills in place of your own')
    .option('--queries <file>', "labelled requests, beside each skill's evals.jsonl")
    .option('--sample <count>', 'score only this many cases', count)
    .option('--no-model', 'score routing alone')
    .option('--baseline <file>', 'exit with 1 if a measure has fallen below this')
    .option('--tolerance <points>', 'how far a measure may fall', Number)
    .option('--save-baseline <file>', 'save the scores as a baseline')
    .addHelpText('after', examples('eval --save-baseline evals.json', 'eval --baseline evals.json'))
    .action(exitWith(async (options) => (await import('./eval.ts')).evaluate(options)));
}
