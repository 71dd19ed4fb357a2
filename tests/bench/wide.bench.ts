/**
 * Each feature through each interface that offers it, small and large, with the compiled package. It prints the table of
 * docs/performance.md. `npm run bench -- wide [WORD...]` keeps to the rows whose names hold a word. `SEED` changes the inputs.
 */
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../bot/package-root.ts';
import { stagePackage } from '../../bot/workbench/authoring/stage-package.ts';
import { median } from './figures.ts';
import { FEATURES, RUNS, SKILLS } from './wide/features.ts';
import { inputsIn } from './wide/inputs.ts';
import { type Feature, WAYS, type Ways } from './wide/ways.ts';
import { startWorld, type World } from './wide/world.ts';

const ROUNDS = 3;
/** A way that has taken this long is not tried again. */
const ENOUGH_MS = 600;
/** Before a first call only, and not counted. The bot may use it to start the skill, which `CLI alone` cannot. */
const THINKING_MS = 1_000;

const words = process.argv.slice(2);
const chosen = FEATURES.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
if (chosen.length === 0)
  throw new Error(`No row has such a name. There are: ${FEATURES.map(({ name }) => name).join(', ')}.`);
const seed = Number(process.env.SEED ?? 1);
const scratch = mkdtempSync(join(tmpdir(), 'skillhand-wide-'));
const pages: string[] = [];
const site = createServer(({ url = '' }, response) =>
  response.setHeader('content-type', 'text/html').end(pages[+url.slice(1)]),
);
const publish = (html: string) => `http://127.0.0.1:${(site.address() as AddressInfo).port}/${pages.push(html) - 1}`;
const worlds: World[] = [];

async function worldOf(index: number): Promise<World> {
  const inputs = inputsIn(scratch, seed);
  const size = { runs: Number(RUNS[index]), skills: Number(SKILLS[index]) };
  worlds[index] ??= await startWorld(join(scratch, 'dist/bin/skillhand.js'), size, () => inputs.words(6));
  return worlds[index];
}

/** The ways take turns, so that whatever else the machine is doing falls on all. */
async function medians(ways: Ways): Promise<(number | undefined)[]> {
  const taken = Object.keys(WAYS).map((name) => ({ way: ways[name], times: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { way, times } of taken)
      if (way && times.reduce((sum, ms) => sum + ms, 0) < ENOUGH_MS) times.push(await way());
  }
  return taken.map(({ way, times }) => way && median(times));
}

async function rowOf({ name, sizes: [small, large, unit], isOfBot, ways }: Feature): Promise<string[]> {
  const figures: (number | undefined)[][] = [];
  let firstMs: number | undefined;
  for (const [index, size] of [small, large].entries()) {
    const folder = mkdtempSync(join(scratch, 'row-'));
    const world = await worldOf(isOfBot ? index : 0);
    const all = await ways(size, { world, folder, inputs: inputsIn(folder, seed), publish });
    if (index === 0) {
      world.thinking.ms = THINKING_MS;
      firstMs = await all.slack?.();
      world.thinking.ms = 0;
      await all.handler?.();
    }
    figures.push(await medians(all));
    rmSync(folder, { recursive: true });
  }
  const shown = (value?: number) => value?.toLocaleString('en', { maximumFractionDigits: 0 }) ?? '–';
  const pairs = figures[0].map((ms, at) => (ms === undefined ? '' : `${shown(ms)} / ${shown(figures[1][at])}`));
  return [`\`${name}\``, `${shown(small)} / ${shown(large)} ${unit}`, firstMs ? shown(firstMs) : '', ...pairs];
}

const print = (cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
try {
  stagePackage(scratch);
  symlinkSync(join(packageRoot(), 'node_modules'), join(scratch, 'node_modules'));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  print(['Feature', 'Small / large', 'First', ...Object.values(WAYS)]);
  print(['---', '---', '--:', ...Object.keys(WAYS).map(() => '--:')]);
  for (const feature of chosen) {
    await rowOf(feature).then(print, (error) => {
      console.error(`${feature.name} failed: ${error.message} ${error.stdout?.slice(-500) ?? ''}`);
      process.exitCode = 1;
    });
  }
} finally {
  site.close();
  for (const world of worlds) await world?.close();
  rmSync(scratch, { recursive: true, force: true });
}
process.exit();
