import type { Core } from '../engine/core.ts';
import { isSettled } from '../engine/record/notices.ts';
import { RUN_ID } from '../engine/record/request.ts';
import type { RunFilter } from '../engine/record/run-index.ts';
import { loadRun } from '../engine/record/run-log.ts';
import type { Thread } from '../engine/record/threads.ts';
import { type RunView, viewOf } from '../engine/report/view.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { Chunks, FileStore } from '../store/files/file-store.ts';
import { readStored } from '../store/files/run-files.ts';
import { COMMAND_LINE } from './actor.ts';
import type { Break } from './audit/check-chain.ts';
import { type Reading, readLine } from './audit/check-export.ts';
import { concealer } from './audit/conceal.ts';
import { type ExportCursor, type ExportPage, exportPage } from './audit/export.ts';
import { casesOf, type FeedbackCase } from './audit/feedback.ts';
import { type Inspection, inspectPage, inspectRun, type Position } from './audit/inspect.ts';
import { type AuditRecord, recordOf } from './audit/record.ts';
import { type Page, searchPage } from './audit/search.ts';
import { frontDoor, type Operations } from './front-door.ts';
import { type Started, start } from './starting.ts';

export interface Verified {
  runs: number;
  events: number;
  breaks: Break[];
}

export interface VerifiedPage extends Verified {
  next?: Position;
}

/** How far a run's messages have reached Slack. */
export interface Deliveries {
  /** It has ended, and will post nothing more. */
  isSettled: boolean;
  /** Why those that have not arrived have not. */
  faults: string[];
  /** How many files it has uploaded. */
  files: number;
}

/**
 * The command line's operations, and those that nobody else has, as they reach every run. They run in whichever
 * process can reach the bot's tables. Those of the audit return no sensitive value and no signed URL.
 */
export interface Operator extends Operations {
  /** Makes sure that an open run has a driver. */
  wake(id: string): Promise<void>;
  /** As `start`, but the run speaks in a thread in Slack. */
  startIn(place: Thread, ...args: Parameters<Operations['start']>): Promise<Started>;
  deliveries(id: string): Promise<Deliveries>;
  views(ids: string[]): Promise<RunView[]>;
  file(file: FileRef): Promise<Chunks | undefined>;
  /** A run that is erased, removed or broken has no record. */
  inspect(id: string): Promise<Inspection & { record?: AuditRecord }>;
  feedback(filter: RunFilter, limit: number): Promise<Page<FeedbackCase>>;
  exportPage(cursor?: ExportCursor): Promise<ExportPage>;
  verifyPage(position: Position): Promise<VerifiedPage>;
  /** Checks lines of an export where the key is. */
  readLines(lines: string[]): Promise<Reading[]>;
}

export function operatorOf(core: Core & { files: FileStore }): Operator {
  const operations = frontDoor(core).as(COMMAND_LINE);
  const conceal = <Value>(value: Value): Value => concealer(core.catalog())(value);
  return {
    ...operations,
    async wake(id) {
      const run = await operations.show(id);
      if (!run.outcome) await core.wake(id, run.length);
    },
    startIn: (place, ...args) => start({ core, actor: { ...COMMAND_LINE, ...place, isPrivate: false } }, ...args),
    async deliveries(id) {
      const run = await operations.show(id);
      const all = [...run.deliveries];
      return {
        isSettled: isSettled(run),
        faults: [...new Set(all.flatMap(([, { posted, failure }]) => (!posted && failure ? [String(failure)] : [])))],
        files: all.filter(([key, { posted }]) => posted && key.startsWith('file:')).length,
      };
    },
    async views(ids) {
      const runs = await Promise.all(ids.map((id) => loadRun(core.journal, id)));
      return runs.flatMap((run) => (run ? [viewOf(run)] : []));
    },
    file: (file) => readStored(core.files, file),
    async inspect(id) {
      if (!RUN_ID.test(id)) return { entries: [], breaks: [] };
      const inspection = await inspectRun(core, id);
      const run = inspection.breaks.length === 0 ? await loadRun(core.journal, id) : undefined;
      return conceal({ ...inspection, record: run && recordOf(run) });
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
