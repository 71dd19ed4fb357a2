import type { Run } from '../../../bot/engine/record/run.ts';
import { viewOf } from '../../../bot/engine/report/view.ts';
import { lastingFolders } from '../../../bot/homes/local/lasting-storage.ts';
import type { Break } from '../../../bot/operations/audit/check-chain.ts';
import { ExportChecker, readLine } from '../../../bot/operations/audit/check-export.ts';
import type { Conceal } from '../../../bot/operations/audit/conceal.ts';
import { type ExportCursor, exportPage } from '../../../bot/operations/audit/export.ts';
import type { Stores } from '../../../bot/operations/audit/inspect.ts';
import type { TestBot } from '../../../bot/workbench/testing/index.ts';

/** A whole export, and the breaks that it found in the store. */
export async function exportAll(stores: Stores, conceal: Conceal = (value) => value) {
  const all = { lines: [] as string[], breaks: [] as Break[] };
  let cursor: ExportCursor | undefined;
  do {
    const { lines, breaks, next } = await exportPage(stores, conceal, cursor);
    all.lines.push(...lines);
    all.breaks.push(...breaks);
    cursor = next;
  } while (cursor);
  return all;
}

export function checkLines(key: string, lines: string[]) {
  const checker = new ExportChecker();
  return [...lines.flatMap((line, index) => checker.take(readLine(key, line), index + 1)), ...checker.finish()];
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** What folding a stored run must always come to. */
export function outlineOf(run: Run) {
  const { id, status, user, steps, approvals } = viewOf(run);
  const outlines = Object.entries(steps).map(([name, { skill, status, input, output }]) => ({
    name,
    skill,
    status,
    input,
    output,
  }));
  return { id, status, user, approvals, steps: outlines };
}

/** What a test bot's keeper works with. */
export const keeperParts = (bot: TestBot) => ({
  ...bot.local.engine,
  storage: lastingFolders(bot.env.SKILLHAND_DATA_DIR),
});
