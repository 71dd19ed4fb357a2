import type { RunFilter } from '../../engine/record/run-index.ts';
import { UsageError } from '../../errors.ts';
import { describeBreak, describeEntry, describeRecord } from '../../operations/audit/describe.ts';
import { jsonLine } from '../../operations/audit/export.ts';
import type { AuditRecord } from '../../operations/audit/record.ts';
import type { Page } from '../../operations/audit/search.ts';
import { parseSearch } from '../../operations/audit/search-filter.ts';
import { columns, EXIT, paint, print, printJson, tell } from '../output.ts';
import { type Session, withSession } from '../session.ts';
import { printLines } from './proofs.ts';

const RUNS_PER_PAGE = 100;

export async function search(
  { operations }: Session,
  filter: RunFilter,
  limit: number,
  json?: boolean,
): Promise<number> {
  const { items, next } = await operations.search(filter, limit);
  if (json) printJson(items);
  else print(items.map(recordText).join('\n\n') || 'No run matches.');
  if (next) tell(`For more, add: --after '${next}'`);
  return EXIT.ok;
}

export async function exportSearch({ operations }: Session, filter: RunFilter): Promise<number> {
  await printAll(operations.search, filter);
  return EXIT.ok;
}

export async function feedback({ stage: _, json: __, ...typed }: Record<string, unknown>): Promise<number> {
  const filter = parseSearch(typed, Date.now());
  const printed = await withSession(({ operations }) => printAll(operations.feedback, filter));
  tell(
    printed > 0
      ? '"skills" is what the bot chose. Correct it in each line before you give the file to eval.'
      : 'No request in plain words has had a thumbs-down.',
  );
  return EXIT.ok;
}

export async function show(id: string, { json }: { json?: boolean }): Promise<number> {
  const { record, entries, breaks } = await withSession(({ operations }) => operations.inspect(id));
  if (entries.length + breaks.length === 0) {
    throw new UsageError(`There is no run ${id}. \`skillhand audit search\` shows the latest.`);
  }
  const events = columns(entries.map((entry) => [String(entry.seq), entry.at, entry.type, describeEntry(entry)]));
  if (json) printJson(entries);
  else print(record ? `${recordText(record)}\n\n${events}` : events);
  for (const broken of breaks) tell(describeBreak(broken));
  return breaks.length > 0 ? EXIT.failed : EXIT.ok;
}

/** Prints every page, an item a line, and returns how many that was. */
async function printAll(
  fetchPage: (filter: RunFilter, limit: number) => Promise<Page<unknown>>,
  filter: RunFilter,
): Promise<number> {
  let { after } = filter;
  let printed = 0;
  do {
    const { items, next } = await fetchPage({ ...filter, after }, RUNS_PER_PAGE);
    printed += items.length;
    after = (await printLines(items.map(jsonLine))) ? next : undefined;
  } while (after);
  return printed;
}

function recordText(record: AuditRecord): string {
  const { id, requested_at: requestedAt, status, user, channel, via } = record;
  const heading = `${paint('bold', id)}  ${requestedAt}  ${status}  ${user} in ${channel}, by ${via}`;
  return `${heading}\n${columns(describeRecord(record).map(([label, text]) => [`  ${label}`, text]))}`;
}
