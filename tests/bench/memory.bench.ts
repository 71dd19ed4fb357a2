/** How far large files and results raise the peak memory of the real process. Each row has a fresh one. Linux only. */
import { weighedBot } from '../support/memory.ts';

type Work = Awaited<ReturnType<typeof weighedBot>>['work'];

const TARGET_MB = 150;
const CASES: Record<string, (work: Work) => Promise<void>> = {
  'Five uploads of 199 MB at once': (work) => work.uploads(5, 199),
  'A result of 200 MB, posted and downloaded': (work) => work.result(200),
  'Five commands at once, each 199 MB in and out': (work) => work.commands(5, 199),
  '100 files of 1 MB from one run': (work) => work.filesInOneRun(100),
  '100 JSON results of 1 MB, from 100 runs': (work) => work.resultsInRuns(100),
  '100 JSON results of 1 MB, from one run': (work) => work.resultsInOneRun(100),
};

const [only = ''] = process.argv.slice(2);
for (const [name, during] of Object.entries(CASES).filter(([name]) => name.includes(only))) {
  const bot = await weighedBot();
  try {
    const { beforeMb, riseMb } = await bot.riseMb(() => during(bot.work));
    const verdict = `target ${TARGET_MB} MB: ${riseMb < TARGET_MB ? 'met' : 'MISSED'}`;
    console.log(`${name}: ${riseMb.toFixed(0)} MB above ${beforeMb.toFixed(0)} MB (${verdict})`);
  } finally {
    await bot.close();
  }
}
