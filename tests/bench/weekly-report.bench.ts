/**
 * weekly_report on 50 commits, three screenshots and a page of notes, in a warm one-machine bot: wall time against the
 * time that the skills on its critical path took. The optional argument is the number of runs (default 100).
 */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { newRunId } from '../../bot/engine/record/request.ts';
import type { RunView } from '../../bot/engine/report/view.ts';
import { openLocalBot } from '../../bot/homes/local/local-bot.ts';
import { readSettings } from '../../bot/homes/local/settings.ts';
import { type Operator, operatorOf } from '../../bot/operations/operator.ts';
import { packageRoot } from '../../bot/package-root.ts';

const RUNS = Number(process.argv[2] ?? 100);
const WARM_UP_RUNS = 2;
const TARGET_RATIO = 1.15;

const uploads = [
  ['notes', 'notes.md'],
  ['bundle', 'project.bundle'],
  ...['dashboard', 'deploy', 'support'].map((name) => ['screenshots', `screenshot-${name}.png`]),
].map(([parameter, name = '']) => ({
  parameter,
  name,
  content: new Blob([readFileSync(join(packageRoot(), 'samples', name))]),
}));

interface Timing {
  succeeded: boolean;
  wallMs: number;
  skillMs: number;
}

/** From before the files are stored until the journal's last event, so that the polling here is not counted. */
async function timeRun(operations: Operator): Promise<Timing> {
  const id = newRunId();
  const startedAtMs = Date.now();
  const named = { kind: 'template', name: 'weekly_report' } as const;
  const { ok, message } = await operations.start({ id, files: uploads, confirm: true }, named, { since: '2026-12-14' });
  if (!ok) throw new Error(message);

  let progress = await operations.progress(id, 0);
  while (!progress.isAtRest) progress = await operations.progress(id, progress.length);
  const { view } = progress;
  // The template goes on without a source that failed, which would flatter the figures.
  const isWhole = Object.entries(view.steps).every(([name, { status }]) => status === 'completed' || name === 'post');
  const succeeded = view.status === 'completed' && isWhole && view.steps.git?.message.startsWith('50 commits') === true;
  if (!succeeded) console.error(`${id} did not succeed in full: ${view.reply}`);
  return { succeeded, wallMs: Date.parse(view.ended_at ?? '') - startedAtMs, skillMs: criticalPathMs(view) };
}

/** The most skill time along any chain of dependent steps. A `for_each` ends with its copies. */
function criticalPathMs({ steps }: RunView): number {
  const names = Object.keys(steps);
  const untilEndOf = (name: string): number => {
    const { needs = [], skill_ms = 0 } = steps[name] ?? {};
    const copies = names.filter((other) => other.startsWith(`${name}[`));
    return skill_ms + Math.max(0, ...[...needs, ...copies].map(untilEndOf));
  };
  return Math.max(...names.map(untilEndOf));
}

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

const dir = mkdtempSync(join(tmpdir(), 'skillhand-bench-'));
const settings = readSettings({
  PATH: process.env.PATH,
  SKILLHAND_DIR: dir,
  SKILLHAND_CACHE_DIR: join(dir, 'cache'),
  SKILLHAND_EMBEDDINGS: 'off',
});
const bot = await openLocalBot({ settings, log: pino({ level: 'error' }), role: 'server' });
const timings: Timing[] = [];
try {
  for (let run = 0; run < WARM_UP_RUNS + RUNS; run++) timings.push(await timeRun(operatorOf(bot.engine)));
} finally {
  await bot.close();
  rmSync(dir, { recursive: true });
}

const warm = timings.slice(WARM_UP_RUNS).filter(({ succeeded }) => succeeded);
const seconds = (ms = Number.NaN): string => `${(ms / 1000).toFixed(2)} s`;
const spread = (values: number[], format: (value: number) => string): string =>
  `median ${format(percentile(values, 0.5))}, p95 ${format(percentile(values, 0.95))}`;
const ratios = warm.map(({ wallMs, skillMs }) => wallMs / skillMs);

console.log(`weekly_report: ${warm.length} of ${RUNS} warm runs succeeded, on ${availableParallelism()} cores`);
console.log(`  first run, cold: ${seconds(timings[0]?.wallMs)}`);
console.log(
  `  wall time:       ${spread(
    warm.map(({ wallMs }) => wallMs),
    seconds,
  )}`,
);
console.log(
  `  critical path:   ${spread(
    warm.map(({ skillMs }) => skillMs),
    seconds,
  )}`,
);
console.log(`  ratio:           ${spread(ratios, (ratio) => `${ratio.toFixed(2)}×`)} (target ${TARGET_RATIO}×)`);
if (warm.length < RUNS) process.exitCode = 1;
