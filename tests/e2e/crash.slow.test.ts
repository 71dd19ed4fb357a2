import { rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { keysUnder, readList } from '../../bot/homes/local/folder/file-list.ts';
import { fileName } from '../../bot/homes/local/store/leveldb/file-names.ts';
import { readLogMark } from '../../bot/homes/local/store/log-mark.ts';
import { contentOf, copyFolder, HARMS } from '../homes/local/damage.ts';
import { scratchFolder } from '../homes/local/scratch-folder.ts';
import { bundledCli } from '../support/bundled-cli.ts';
import { cli } from '../support/cli.ts';
import { servedBot } from '../support/served.ts';
import { smallDisk } from '../support/small-disk.ts';
import { after, templates, workload } from './crash/workload.ts';

/** `npm run test:crash` sets 1,000 and 100. */
const KILLS = Number(process.env.KILLS ?? 12);
const FULL_DISKS = Number(process.env.FULL_DISKS ?? 4);
const SEED = Number(process.env.SEED ?? 7);
/** The kills are shared among new bots, so that checking a folder stays quick. */
const KILLS_PER_FOLDER = 100;

await bundledCli();
const disk = smallDisk(64 + Math.ceil(FULL_DISKS / 2));

const draws = fc.sample(fc.noBias(fc.nat(2 ** 30 - 1)), { seed: SEED, numRuns: 20 * (KILLS + FULL_DISKS) });
const random = () => draws.pop() / 2 ** 30;
const between = (min: number, max: number) => Math.floor(min + random() * (max - min));
const oneOf = <T>(choices: T[]) => choices[between(0, choices.length)];

async function busyBot(name: string) {
  const bot = await servedBot({ templates, env: { SKILLHAND_DATA_DIR: join(disk.path, name) } });
  onTestFinished(async () => {
    disk.free();
    await bot.close();
    rmSync(bot.env.SKILLHAND_DATA_DIR, { recursive: true });
  });
  const people = workload(bot);
  /** Reads the journal from the disk, in a process that did not write it. */
  async function verdict() {
    await people.finish();
    await bot.crash();
    expect(await cli(['audit', 'verify'], bot.env)).toMatchObject({ status: 0 });
    const { stdout } = await cli(['audit', 'export'], bot.env);
    return people.judge(stdout.trim().split('\n').map(JSON.parse));
  }
  return { bot, people, verdict };
}

test.skipIf(!disk.isMounted || FULL_DISKS === 0)(
  `${FULL_DISKS} full disks lose no run and no result, double no effect, and show in /health until the bot has recovered`,
  { timeout: 240_000 + FULL_DISKS * 60_000 },
  async () => {
    const { bot, people, verdict } = await busyBot('filled');
    const health = async () => (await fetch(`${bot.server.url}/health`)).status;
    for (let round = 0; round < FULL_DISKS; round++) {
      await people.keepBusy(people.afterCalls(between(1, 12)));
      disk.fill(oneOf([0, between(0, 60_000)]));
      await expect.poll(people.request, { interval: 20, timeout: 30_000 }).toBe(500);
      // The first outlasts the patience that a worker has with a passing fault.
      await people.keepBusy(after(round === 0 ? 13_000 : between(0, 1_000)));
      expect([await people.request(), await health()]).toEqual([500, 503]);
      disk.free();
      await expect.poll(health, { timeout: 30_000 }).toBe(200);
      expect(await people.request()).toBe(200);
      if (round % 4 === 3) await people.finish();
    }
    const tally = await verdict();
    console.log(JSON.stringify({ fullDisks: FULL_DISKS, seed: SEED, ...tally }));
    expect(tally).toMatchObject({ interruptedCalls: 0, unknown: 0 });
  },
);

/** Hurts one file in a copy of a killed bot's folder, and says whether the copy was refused. */
async function damageCopy(dataDir: string, copy: string) {
  // A stored file is listed before its write is acknowledged.
  const listed = (await readList(join(dataDir, 'files.list'))).map(([key]) => `files/${key}`);
  const all = [...keysUnder(dataDir)];
  const kinds = [/\.log$/, /\.ldb$/, /^store\/[A-Z]/, /^[^/]+$/].map((kind) => all.filter((key) => kind.test(key)));
  const victim = oneOf(oneOf([...kinds, listed].filter((keys) => keys.length > 0)));
  const [name, harm] = oneOf(Object.entries(HARMS));
  harm(join(copyFolder(dataDir, copy), victim), random());
  const content = await contentOf(copy);
  if (content === 'refused') return true;

  const wholes = [await contentOf(copyFolder(dataDir, copy))];
  // A write that the kill kept from being marked was never acknowledged, so the folder is whole without it.
  const { log, bytes } = readLogMark(join(dataDir, 'store'));
  const logPath = join(copyFolder(dataDir, copy), 'store', fileName(log, 'log'));
  if (statSync(logPath, { throwIfNoEntry: false })?.size > bytes) {
    truncateSync(logPath, bytes);
    wholes.push(await contentOf(copy));
  }
  expect(wholes, `${victim} ${name}`).toContain(content);
  return false;
}

const shares = Array.from({ length: Math.ceil(KILLS / KILLS_PER_FOLDER) }, (_, index) => ({
  number: index + 1,
  kills: Math.min(KILLS_PER_FOLDER, KILLS - index * KILLS_PER_FOLDER),
}));

test.each(shares)(
  '$kills kills lose no run, repeat no finished step, double no effect, hide no unknown outcome, and leave folders that are whole or refused once damaged ($number)',
  { timeout: 240_000 + KILLS_PER_FOLDER * 60_000 },
  async ({ kills, number }) => {
    const { bot, people, verdict } = await busyBot(`killed-${number}`);
    const copy = join(scratchFolder(), 'copy');
    const counts = { kills, onFullDisk: 0, damaged: 0, refused: 0 };
    for (let kill = 0; kill < kills; kill++) {
      // A step that is cut off more than five times fails, as it should.
      if (kill % 5 === 4) await people.finish();
      await people.keepBusy(people.afterCalls(between(0, 8)));
      const isOnFullDisk = random() < 0.1 && disk.isMounted;
      if (isOnFullDisk) disk.fill(between(0, 20_000));
      const lastMs = between(0, isOnFullDisk ? 600 : 120);
      const killed = sleep(lastMs).then(() => bot.server.stop('SIGKILL'));
      await Promise.all([killed, people.keepBusy(after(lastMs))]);
      // A start that fails for want of room must do no harm either.
      if (isOnFullDisk) await cli(['project', 'list'], bot.env);
      disk.free();
      counts.onFullDisk += Number(isOnFullDisk);
      if (kill % 3 === 2) {
        counts.damaged += 1;
        counts.refused += Number(await damageCopy(bot.env.SKILLHAND_DATA_DIR, copy));
      }
      await bot.start();
    }
    const tally = await verdict();
    console.log(JSON.stringify({ ...counts, seed: SEED, ...tally }));
    expect(tally.interruptedCalls).toBeGreaterThan(0);
  },
);
