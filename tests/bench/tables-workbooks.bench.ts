/**
 * `npm run bench -- tables-workbooks FOLDER` reads each workbook there, and compares every cell with openpyxl's, which
 * `python3` must have. Each sheet then goes through data_stats, which must answer or say why it does not.
 */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attach } from '../../bot/workbench/testing/attachments.ts';
import { runSkill } from '../../bot/workbench/testing/run-skill.ts';
import { shown } from '../../skills/data/_shared/source.ts';
import { readSheets } from '../../skills/data/_shared/workbook.ts';
import stats from '../../skills/data/data_stats/skill.ts';

type Value = string | number | boolean | null | { seconds?: number; moment?: string };

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Give a folder of XLSX files.');
const script = fileURLToPath(new URL('tables-workbooks.py', import.meta.url));
const books: Record<string, Record<string, Value[][]> | null> = JSON.parse(
  execFileSync('python3', [script, folder], { encoding: 'utf8', maxBuffer: 1e9 }),
);

/** openpyxl gives the stored value where Skillhand gives what Excel shows: with its unit, and to the second. */
function isSame(text: string, value: Value): boolean {
  if (value === null) return text === '';
  if (typeof value === 'boolean') return text === String(value).toUpperCase();
  // openpyxl leaves the escape for a carriage return as it is stored.
  if (typeof value === 'string') return text === value || text.replaceAll('\r', '') === value.replaceAll('_x000D_', '');
  if (typeof value === 'number') {
    return Math.abs(Number.parseFloat(text) / (text.endsWith('%') ? 100 : 1) - value) <= Math.abs(value) * 1e-14;
  }
  if (value.moment) return Math.abs(Date.parse(`${text}Z`) - Date.parse(`${value.moment}Z`)) <= 500;
  return Math.abs(text.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) - Number(value.seconds)) <= 0.5;
}

function differences(rows: string[][], expected: Value[][]): string[] {
  const range = (...lists: unknown[][]) => [...Array(Math.max(...lists.map(({ length }) => length))).keys()];
  return range(rows, expected).flatMap((row) =>
    range(rows[row] ?? [], expected[row] ?? []).flatMap((column) => {
      const [text, value] = [shown(rows[row]?.[column] ?? ''), expected[row]?.[column] ?? null];
      return isSame(text, value) ? [] : `row ${row + 1}, column ${column + 1}: ${JSON.stringify([text, value])}`;
    }),
  );
}

const readable = Object.entries(books).flatMap(([name, sheets]) => (sheets ? [{ name, sheets }] : []));
let same = 0;
for (const { name, sheets } of readable) {
  const bytes = readFileSync(join(folder, name));
  const ours = readSheets(bytes, name, { hidden_rows: 'keep' });
  let differing = 0;
  for (const [sheet, expected] of Object.entries(sheets)) {
    const found = differences(ours.find((it) => it.sheet === sheet)?.rows ?? [], expected);
    differing += found.length;
    if (found.length > 0)
      console.log(`${name}, ${sheet}: ${found.length} differ, such as ${found.slice(0, 3).join('; ')}`);
    const { code, message } = await runSkill(stats, { table: attach(name, bytes), sheet });
    if (code !== 200) console.log(`  ${code} ${message}`);
  }
  if (differing === 0) same += 1;
}
console.log(
  `openpyxl reads ${readable.length} of ${Object.keys(books).length} workbooks. ${same} give the same cells.`,
);
