/** The compiled CLI's start-up against bare Node, and the time from saving a skill to its new answer in a running bot. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../bot/package-root.ts';
import { newSkill } from '../../bot/workbench/authoring/new-skill.ts';
import { stagePackage } from '../../bot/workbench/authoring/stage-package.ts';

const STARTS = 31;
const EDITS = 9;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const ms = (values: number[]) => `${median(values).toFixed(0)} ms (slowest ${Math.max(...values).toFixed(0)})`;

function timeNode(...args: string[]) {
  const startedAt = performance.now();
  // A variable such as NODE_EXTRA_CA_CERTS slows both alike, and would flatter the ratio.
  execFileSync(process.execPath, args, { env: {} });
  return performance.now() - startedAt;
}

function startUp(compiled: string) {
  const bare: number[] = [];
  const help: number[] = [];
  for (let round = 0; round < STARTS; round++) {
    bare.push(timeNode('-e', '0'));
    help.push(timeNode(join(compiled, 'dist/bin/skillhand.js'), '--help'));
  }
  console.log(`node -e 0: ${ms(bare)}. skillhand --help: ${ms(help)}. Medians of ${STARTS}, taken in turn.`);
  console.log(`Ratio: ${(median(help) / median(bare)).toFixed(2)} (target: 3 or less).`);
}

/** Every shipped skill is on, since a reload looks at them all. */
async function reload(compiled: string, dir: string) {
  const kit: typeof import('../../bot/workbench/testing/index.ts') = await import(
    pathToFileURL(join(compiled, 'dist/bot/workbench/testing/index.js')).href
  );
  const { folder, example } = newSkill(dir, 'bench.edited', 'typescript');
  const file = join(folder, 'skill.ts');
  const source = readFileSync(file, 'utf8');
  const bot = await kit.startTestBot({ dir, env: { SKILLHAND_CACHE_DIR: join(dir, '.cache') } });
  const digest = () => bot.local.engine.catalog().registry.resolve('bench.edited')?.source?.digest;
  const live: number[] = [];
  const answered: number[] = [];
  try {
    await bot.chat(example);
    for (let edit = 0; edit < EDITS; edit++) {
      const before = digest();
      const savedAt = performance.now();
      writeFileSync(file, source.replace(' got: ', ` edit ${edit}: `));
      while (digest() === before && performance.now() - savedAt < 30_000) await sleep(5);
      live.push(performance.now() - savedAt);
      const { reply } = await bot.chat(example);
      answered.push(performance.now() - savedAt);
      if (!reply.includes(` edit ${edit}: `)) throw new Error(`The edit did not go live: ${reply}`);
    }
  } finally {
    await bot.close();
  }
  console.log(`Saved to live: ${ms(live)} (target: about 1000). Medians of ${EDITS}.`);
  console.log(`Saved to its new answer in the fake Slack: ${ms(answered)}.`);
}

const [compiled, dir] = ['package', 'bot'].map((name) => mkdtempSync(join(tmpdir(), `skillhand-bench-${name}-`)));
try {
  stagePackage(compiled);
  symlinkSync(join(packageRoot(), 'node_modules'), join(compiled, 'node_modules'));
  startUp(compiled);
  await reload(compiled, dir);
} finally {
  for (const folder of [compiled, dir]) rmSync(folder, { recursive: true, force: true });
}
