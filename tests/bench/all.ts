/** `npm run bench` runs every benchmark that needs no outside data, one at a time. `npm run bench -- ack` runs one. */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const ONLY_BY_NAME = [
  'peer',
  'examples',
  'tables-workbooks',
  'knowledge',
  'real-model',
  'repair',
  'prompt-tokens',
  'tasks',
];

const [only, ...args] = process.argv.slice(2);
const known = readdirSync(new URL('.', import.meta.url)).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
if (only && !known.includes(only)) throw new Error(`There is no benchmark "${only}". There are: ${known.join(', ')}.`);

for (const name of only ? [only] : known.filter((it) => !ONLY_BY_NAME.includes(it))) {
  console.log(`\n# ${name}`);
  const script = fileURLToPath(new URL(`${name}.bench.ts`, import.meta.url));
  const env = { ...process.env, AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' };
  if (spawnSync(process.execPath, ['--import', 'tsx', script, ...args], { stdio: 'inherit', env }).status !== 0)
    process.exitCode = 1;
}
