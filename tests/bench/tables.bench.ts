/**
 * Every data skill on 100 and 1,000,000 rows, clean and messy, against DuckDB alone on the clean file. Large
 * files count their fastest of three runs.
 * `npm run bench -- tables [SKILL...] [CHECKOUT]` runs only some, or also times another checkout's on the small files.
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import writeWorkbook from 'write-excel-file/node';
import { against } from './figures.ts';
import type { Job, Timing } from './tables-sides.ts';

const [SMALL, LARGE, SHEET_ROWS] = [100, 1_000_000, 100_000];
const TARGETS = { clean: 2, messy: 4 };
const HEADER = ['order_id', 'date', 'region', 'product', 'units', 'revenue'];
const HERE = fileURLToPath(new URL('../..', import.meta.url));
const ALL = ['data_stats', 'data_query', 'data_chart', 'data_clean', 'data_merge', 'data_enrich', 'xlsx'];

const args = process.argv.slice(2);
const chosen = ALL.filter((name) => args.includes(name) || !args.some((arg) => ALL.includes(arg)));
const other = args.find((arg) => !ALL.includes(arg));
const folder = mkdtempSync(join(tmpdir(), 'skillhand-tables-'));
const centsOf = (row: number) => (row * 7919) % 500_000;
const totalOf = (rows: number) => Array.from({ length: rows }, (_, row) => centsOf(row)).reduce((a, b) => a + b) / 100;

function sale(row: number): [string, Date, string, string, number, number] {
  const date = new Date(Date.UTC(2026, 0, 1 + ((row * 37) % 365)));
  return [`A${row}`, date, `Region ${row % 12}`, `Product ${row % 300}`, 1 + (row % 40), centsOf(row) / 100];
}

/** A messy file has titles, semicolons, CRLF, dotted dates, padded text, amounts such as "1.234,50 €" and a total. */
function save(kind: 'clean' | 'messy', rows: number): string {
  const euros = (amount: number) =>
    `${amount
      .toFixed(2)
      .replace('.', ',')
      .replace(/\B(?=(\d{3})+,)/g, '.')} €`;
  const lines = Array.from({ length: rows }, (_, row) => {
    const [id, date, region, product, units, revenue] = sale(row);
    const day = date.toISOString().slice(0, 10);
    if (kind === 'clean') return [id, day, region, product, units, revenue.toFixed(2)].join();
    return [id, day.split('-').reverse().join('.'), ` ${region} `, product, units, euros(revenue)].join(';');
  });
  const messy = ['Sales export', '', HEADER.join(';'), lines.join('\r\n'), `Total;;;;;${euros(totalOf(rows))}`];
  const path = join(folder, `${kind}-${rows}.csv`);
  writeFileSync(path, kind === 'clean' ? `${HEADER}\n${lines.join('\n')}\n` : messy.join('\r\n'));
  return path;
}

function measure(job: Job): Timing {
  const script = fileURLToPath(new URL('tables-sides.ts', import.meta.url));
  // Linux hands a parent's peak on to the process that it starts. With a shell between them, the peak starts afresh.
  const command = ['-c', '"$@"; exit $?', 'sh', process.execPath, ...process.execArgv, script, JSON.stringify(job)];
  const cwd = job.side.includes('/') ? job.side : HERE;
  return JSON.parse(execFileSync('sh', command, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }));
}

const small = ({ firstMs, warmMs, warmCpuMs }: Timing) =>
  `${SMALL} rows ${firstMs.toFixed(0)} ms first, ${warmMs.toFixed(0)} ms warm (${warmCpuMs.toFixed(0)} ms of CPU)`;
const large = ({ largeMs, largeCpuMs, peakMb }: Timing) =>
  `${(largeMs / 1000).toFixed(2)} s (${(largeCpuMs / 1000).toFixed(2)} s of CPU), ${peakMb.toFixed(0)} MB`;

function check({ result }: Timing, expected: number): void {
  if (!result.replaceAll(/(?<=\d),(?=\d{3})/g, '').includes(String(expected)))
    throw new Error(`No ${expected} in: ${result}`);
}

async function compareCsv(skills: string[]): Promise<void> {
  const products = Array.from({ length: 300 }, (_, at) => `Product ${at},Category ${at % 9}`);
  writeFileSync(join(folder, 'products.csv'), `product,category\n${products.join('\n')}`);
  const filesOf = (kind: 'clean' | 'messy') => ({ small: save(kind, SMALL), large: save(kind, LARGE) });
  const files = { clean: filesOf('clean'), messy: filesOf('messy') };
  for (const skill of skills) {
    const declaredMb = (await import(`../../skills/data/${skill}/skill.ts`)).default.memory_mb;
    // The yardstick runs between the two, so that a change in the machine's load touches all alike.
    const clean = measure({ skill, side: HERE, ...files.clean });
    const bare = measure({ skill, side: 'duckdb', ...files.clean });
    const messy = measure({ skill, side: HERE, ...files.messy });
    console.log(`${skill}, which declares ${declaredMb} MB\n  DuckDB: ${small(bare)}; ${LARGE} rows ${large(bare)}`);
    for (const [kind, ours] of [
      ['clean', clean],
      ['messy', messy],
    ] as const) {
      check(ours, /stats|query|chart/.test(skill) ? totalOf(LARGE) : LARGE);
      const ratios = `${against(ours.largeMs / bare.largeMs, TARGETS[kind])}, ${(ours.largeCpuMs / bare.largeCpuMs).toFixed(2)}× the CPU`;
      console.log(`  ${kind}:  ${small(ours)}; ${LARGE} rows ${large(ours)}: ${ratios}`);
      if (ours.peakMb > declaredMb) process.exitCode = 1;
    }
    if (other)
      console.log(`  ${other}, clean: ${small(measure({ skill, side: resolve(other), small: files.clean.small }))}`);
  }
}

async function compareWorkbook(): Promise<void> {
  const files = { small: join(folder, 'small.xlsx'), large: join(folder, 'large.xlsx') };
  writeFileSync(join(folder, 'products.csv'), '');
  for (const [path, rows] of [
    [files.small, SMALL],
    [files.large, SHEET_ROWS],
  ] as const) {
    const data = [HEADER, ...Array.from({ length: rows }, (_, row) => sale(row))];
    await writeWorkbook(data, { dateFormat: 'yyyy-mm-dd' }).toFile(path);
  }
  const [ours, bare] = [HERE, 'read-excel-file'].map((side) => measure({ skill: 'data_stats', side, ...files })) as [
    Timing,
    Timing,
  ];
  check(ours, totalOf(SHEET_ROWS));
  console.log(`XLSX\n  read-excel-file, only reading: ${small(bare)}; ${SHEET_ROWS} rows ${large(bare)}`);
  console.log(
    `  data_stats: ${small(ours)}; ${SHEET_ROWS} rows ${large(ours)}: ${(ours.largeMs / bare.largeMs).toFixed(2)}×`,
  );
}

try {
  const skills = chosen.filter((name) => name !== 'xlsx');
  if (skills.length > 0) await compareCsv(skills);
  if (chosen.includes('xlsx')) await compareWorkbook();
} finally {
  rmSync(folder, { recursive: true });
}
