/**
 * What model-written examples do to recall. The configured model sees each tool's name and description, and no query.
 * Usage: npm run bench -- examples OUT FOLDER...   Each suite is copied into OUT with its examples, and both are scored.
 * A second run asks only for the examples that are missing.
 */
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { modelFromEnv } from '../../bot/planner/model/model-from-env.ts';
import { writeExamples } from '../../bot/workbench/mcp/write-examples.ts';

const [out, ...suites] = process.argv.slice(2);
const model = modelFromEnv(process.env);
if (!model || suites.length === 0) throw new Error('Set SKILLHAND_MODEL and its key, and give OUT and a suite.');

const copyOf = (suite: string) => join(out, `${basename(suite)}-with-examples`);
for (const suite of suites) {
  const file = join(copyOf(suite), 'skills.json');
  mkdirSync(copyOf(suite), { recursive: true });
  copyFileSync(join(suite, 'dev.jsonl'), join(copyOf(suite), 'dev.jsonl'));
  const tools = JSON.parse(readFileSync(existsSync(file) ? file : join(suite, 'skills.json'), 'utf8'));
  const lacking = () => tools.filter(({ examples }) => !examples?.length);
  await pLimit(4).map(lacking(), async (tool) => {
    const { name, description } = tool;
    tool.examples = await writeExamples(model, { name, description }).catch((error) =>
      console.error(name, error.message),
    );
    writeFileSync(file, JSON.stringify(tools));
  });
  console.log(`${basename(suite)}: ${model.name} left ${lacking().length} of ${tools.length} tools without examples.`);
}
const scorer = ['--import', 'tsx', join(import.meta.dirname, 'routing-recall.ts')];
spawnSync(process.execPath, [...scorer, ...suites.flatMap((suite) => [suite, copyOf(suite)])], { stdio: 'inherit' });
