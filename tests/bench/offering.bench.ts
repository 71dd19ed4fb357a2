/**
 * What the first prompt offers for requests of several skills, and whether each of 1,000 skills can be reached.
 * The model is scripted, so this measures the prompts and not a model's choices.
 * Usage: npm run bench -- offering [SUITE_FOLDER]   Without a folder, the 1,000 skills are generated.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { estimateTokens } from '../../bot/planner/model/model.ts';
import { readQueries } from '../../bot/planner/router/suite-files.ts';
import { catalogTools } from '../../bot/workbench/eval/eval-command.ts';
import { startTestBot } from '../../bot/workbench/testing/index.ts';
import { generatedTools, largeBot } from '../planner/large-bot.ts';
import { root } from '../support/cli.ts';
import { probeFolder } from '../support/probes.ts';
import { skillFiles } from './tasks/systems.ts';

const requests: [string, string[], string[]][] = parse(
  readFileSync(new URL('offering-requests.yaml', import.meta.url), 'utf8'),
);
const folder = probeFolder({
  config: { skills: undefined, rules: [{ skills: ['probe.*'], deny: ['members'] }] },
  files: skillFiles(),
});
const env = {
  COMPANY_URL: 'http://127.0.0.1:9',
  SKILLHAND_CACHE_DIR: join(root, 'node_modules/.cache/skillhand-tests'),
};
const bot = await startTestBot({ dir: folder.dir, env, model: () => ({ text: 'Ok.' }) });
const counts = { requests: requests.length, 'all named': 0, 'all with their functions': 0, 'most tokens': 0 };
for (const [text, names, skills] of requests) {
  await bot.outcome((await bot.ask(text, { files: names.map((name) => ({ name, content: 'x' })) })).run);
  const { messages, tools } = bot.model.requests.at(-1);
  const hasAll = (names: string) => skills.every((skill) => new RegExp(`^[a-z]+_${skill}\\b`, 'm').test(names));
  counts['all named'] += Number(hasAll(messages[0].text));
  counts['all with their functions'] += Number(hasAll(tools.map(({ name }) => name).join('\n')));
  counts['most tokens'] = Math.max(counts['most tokens'], estimateTokens([messages.map((it) => it.text), tools]));
}
await bot.close().finally(folder.remove);
console.table([counts]);

const suite = process.argv[2];
const tools = suite ? (await catalogTools(join(suite, 'skills.json'))).slice(0, 1_000) : generatedTools(1_000, 40);
const texts = suite
  ? (await readQueries(join(suite, 'dev.jsonl'))).map(({ text }) => text)
  : tools.map((it) => it.description);
const large = largeBot(tools);
const tokens: number[] = [];
for (const text of texts) tokens.push(await large.firstPromptTokens(text));
const calls: number[] = [];
for (const tool of tools) calls.push(await large.callsToReach(tool));
console.table([
  {
    skills: tools.length,
    requests: texts.length,
    'median tokens': tokens.sort((a, b) => a - b)[tokens.length >> 1],
    'most tokens': tokens.at(-1),
    'reached in two further calls': calls.filter((count) => count <= 2).length,
  },
]);
