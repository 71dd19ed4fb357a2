import type { Core } from '../engine/core.ts';
import { RUN_ID } from '../engine/record/request.ts';
import type { RunFilter } from '../engine/record/run-index.ts';
import { loadRun } from '../engine/record/run-log.ts';
import type { FileStore } from '../store/files/file-store.ts';
import type { Break } from './audit/check-chain.ts';
import { type Reading, readLine } from './audit/check-export.ts';
import { concealer } from './audit/conceal.ts';
import { type ExportCursor, type ExportPage, exportPage } from './audit/export.ts';
import { casesOf, type FeedbackCase } from './audit/feedback.ts';
import { type Inspection, inspectPage, inspectRun, type Position } from './audit/inspect.ts';
import { type AuditRecord, recordOf } from './audit/record.ts';
import { type Page, searchPage } from './audit/search.ts';

export interface Verified {
  runs: number;
  events: number;
  breaks: Break[];
}

export interface VerifiedPage extends Verified {
  next?: Position;
}

/** Nothing that these return holds a sensitive value or a signed URL. */
export interface AuditOperations {
  /** A run that is erased, removed or broken has no record. */
  inspect(id: string): Promise<Inspection & { record?: AuditRecord }>;
  search(filter: RunFilter, limit: number): Promise<Page<AuditRecord>>;
  feedback(filter: RunFilter, limit: number): Promise<Page<FeedbackCase>>;
  exportPage(cursor?: ExportCursor): Promise<ExportPage>;
  verifyPage(position: Position): Promise<VerifiedPage>;
  /** Checks lines of an export where the key is. */
  readLines(lines: string[]): Promise<Reading[]>;
}

export function auditOperationsOf(core: Core & { files: FileStore }): AuditOperations {
  const conceal = <Value>(value: Value): Value => concealer(core.catalog())(value);
  return {
    async inspect(id) {
      if (!RUN_ID.test(id)) return { entries: [], breaks: [] };
      const inspection = await inspectRun(core, id);
      const run = inspection.breaks.length === 0 ? await loadRun(core.journal, id) : undefined;
      return conceal({ ...inspection, record: run && recordOf(run) });
    },
    async search(filter, limit) {
      const { items, next } = await searchPage(core, filter, limit);
      return { items: conceal(items.map(recordOf)), next };
    },
    async feedback(filter, limit) {
      const { items, next } = await searchPage(core, { ...filter, flag: 'unhelpful' }, limit);
      return { items: conceal(items.flatMap(casesOf)), next };
    },
    exportPage: (cursor) => exportPage(core, conceal, cursor),
    async verifyPage(position) {
      const { entries, breaks, next } = await inspectPage(core, position);
      return { runs: new Set(entries.map(({ run }) => run)).size, events: entries.length, breaks, next };
    },
    readLines: async (lines) => lines.map((line) => readLine(core.key, line)),
  };
}
