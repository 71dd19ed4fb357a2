/** One side of one comparison in the `tables` benchmark. It runs in a process of its own, so that the peak is its own. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { median } from './figures.ts';

export interface Job {
  skill: string;
  /** A checkout whose skill is run, or else the yardstick. */
  side: string | 'duckdb' | 'read-excel-file';
  small: string;
  large?: string;
}

export interface Timing {
  firstMs: number;
  warmMs: number;
  warmCpuMs: number;
  largeMs: number;
  largeCpuMs: number;
  peakMb: number;
  result: string;
}

const SQL = 'SELECT region, product, sum(revenue) AS revenue, sum(sum(revenue)) OVER () AS total FROM t1 GROUP BY 1, 2';
const job: Job = JSON.parse(process.argv[2] ?? '');
const beside = (name: string) => join(dirname(job.small), name);
const fileAt = (path: string) => ({ id: path, name: basename(path), size: statSync(path).size, sha256: '' });

/** Files are on disk for both sides, so neither pays for their transfer. */
async function runSkill(path: string, folder: string) {
  const { default: skill } = await import(join(job.side, 'skills/data', job.skill, 'skill.ts'));
  const [table, lookup] = [fileAt(path), fileAt(beside('products.csv'))];
  const tables = job.skill === 'data_merge' ? [table, fileAt(job.small)] : [table];
  const { message, data } = await skill.run(
    skill.input.parse({ table, tables, lookup, sql: SQL, x: 'region', y: 'revenue' }),
    {
      context: { timezone: 'UTC' },
      signal: new AbortController().signal,
      scratch: async () => folder,
      read: ({ id }) => readFile(id),
      download: async ({ id }) => id,
      write: async (name) => ({ id: name, name, size: 0, sha256: '' }),
    },
  );
  return `${message} ${JSON.stringify(data)}`;
}

/** What one would write by hand for a file that is known to be clean. A chart is drawn by the same code on both sides. */
async function runDuckDb(path: string, folder: string) {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const copy = (sql: string) => `COPY (${sql}) TO '${join(folder, 'result.csv')}'`;
  const work = {
    data_stats: 'SUMMARIZE t1',
    data_query: copy(SQL),
    data_chart: 'SELECT region AS label, sum(revenue) AS value FROM t1 GROUP BY 1 ORDER BY 2 DESC',
    data_clean: `SELECT count(*) FROM (SELECT DISTINCT * FROM t1); ${copy('FROM t1')}`,
    data_merge: copy(`FROM t1 UNION FROM '${job.small}'`),
    data_enrich: copy(
      `SELECT t1.*, category FROM t1 LEFT JOIN '${beside('products.csv')}' USING (product) ORDER BY t1.rowid`,
    ),
  }[job.skill];
  const instance = await DuckDBInstance.create(':memory:', { threads: '2' });
  const connection = await instance.connect();
  const points = (await connection.runAndReadAll(`CREATE TABLE t1 AS FROM '${path}'; ${work}`)).getRowObjectsJS();
  connection.closeSync();
  instance.closeSync();
  if (job.skill !== 'data_chart') return '';
  const { renderPng } = await import('../../skills/data/data_chart/render.ts');
  await renderPng({
    shape: 'bar',
    title: 'Revenue by region',
    subtitle: '',
    points: points as never,
    isSequence: false,
  });
  return '';
}

async function runReader(path: string) {
  return String((await (await import('read-excel-file/node')).default(path)).length);
}

async function timed(path: string) {
  const folder = mkdtempSync(beside('call-'));
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const result = await ({ duckdb: runDuckDb, 'read-excel-file': runReader }[job.side] ?? runSkill)(path, folder);
  const [ms, { user, system }] = [performance.now() - startedAt, process.cpuUsage(cpuBefore)];
  rmSync(folder, { recursive: true });
  return { ms, cpuMs: (user + system) / 1000, result };
}

// A skill's process has loaded its declaration before its first call.
if (job.side.includes('/')) await import(join(job.side, 'skills/data', job.skill, 'skill.ts'));
const first = await timed(job.small);
const warm = [];
for (let call = 0; call < 7; call++) warm.push(await timed(job.small));
const runs = [];
for (let call = 0; call < (job.large ? 3 : 0); call++) runs.push(await timed(job.large));
const [large = first] = runs.sort((a, b) => a.ms - b.ms);
const timing: Timing = {
  ...{ firstMs: first.ms, warmMs: median(warm.map(({ ms }) => ms)), warmCpuMs: median(warm.map(({ cpuMs }) => cpuMs)) },
  ...{ largeMs: large.ms, largeCpuMs: large.cpuMs },
  ...{ peakMb: process.resourceUsage().maxRSS / 1024, result: large.result },
};
console.log(JSON.stringify(timing));
