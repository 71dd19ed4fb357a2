import { setTimeout as sleep } from 'node:timers/promises';
import type { Input } from '../catalog/registry/json-schema.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import type { Core } from '../engine/core.ts';
import { CLI_CHANNEL, OPERATOR } from '../engine/people/directory.ts';
import { listRuns } from '../engine/record/list-runs.ts';
import { openRun } from '../engine/record/open-run.ts';
import { madeFiles } from '../engine/record/outputs.ts';
import { type Attachment, type Request, RUN_ID } from '../engine/record/request.ts';
import type { Run } from '../engine/record/run.ts';
import type { RunFilter } from '../engine/record/run-index.ts';
import { RunLog } from '../engine/record/run-log.ts';
import { statusOf } from '../engine/record/status.ts';
import { type RunView, viewOf } from '../engine/report/view.ts';
import { fillForm } from '../engine/steer/form.ts';
import { askInWords, lookUp, type Named } from '../engine/steer/named-request.ts';
import { requestUndo } from '../engine/steer/request-undo.ts';
import { steer } from '../engine/steer/steer.ts';
import type { Steered, Steering } from '../engine/steer/steering.ts';
import { messageOf, UsageError } from '../errors.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { Chunks, FileStore } from '../store/files/file-store.ts';
import { readStored, storeFile } from '../store/files/run-files.ts';
import { type AuditOperations, auditOperationsOf } from './audit-operations.ts';

export interface Upload {
  name: string;
  /** From `openAsBlob`, it stays on disk. */
  content: Blob;
  parameter?: string;
}

/** The caller chooses `id`, so that it can send a start again without starting twice. */
export interface Start {
  id: string;
  uploads: Upload[];
  confirm: boolean;
  /** The channel whose storage a named skill or template works on. Default: the CLI's own. */
  store?: string;
}

export interface Progress {
  view: RunView;
  length: number;
  /** The run has ended, or waits on a person with nothing else in hand. */
  isAtRest: boolean;
  files: FileRef[];
}

/** All that the CLI does to a bot, as its operator. It runs in whichever process can reach the bot's tables. */
export interface Operations extends AuditOperations {
  catalog(): Promise<Pick<Catalog, 'templates' | 'problems'> & { skills: Catalog['registry']['skills'] }>;
  ask(start: Start, text: string): Promise<void>;
  /** Starts nothing if a parameter is wrong, and says what is. */
  start(start: Start, named: Named, values: Input): Promise<Steered>;
  undo(start: Omit<Start, 'uploads'>, target: string): Promise<Steered>;
  steer(id: string, steering: Steering, uploads?: Upload[]): Promise<Steered>;
  /** Makes sure that an open run has a driver. */
  wake(id: string): Promise<void>;
  /** Returns once the run is at rest or, after a moment, once it has grown past `length`. */
  progress(id: string, length?: number): Promise<Progress>;
  list(filter: RunFilter, limit: number): Promise<RunView[]>;
  file(file: FileRef): Promise<Chunks | undefined>;
}

const REPORT_MS = 500;
const LONG_POLL_MS = 20_000;

export function operationsOf(core: Core & { files: FileStore }): Operations {
  const open = async (id: string): Promise<RunLog> => {
    const log = RUN_ID.test(id) ? await RunLog.open(core.journal, id) : undefined;
    if (!log) throw new UsageError(`There is no run ${id}. \`skillhand project list\` shows the latest.`);
    return log;
  };
  /** A run that came from Slack can go on only where Slack can be reached. */
  const checkReach = async (id: string): Promise<void> => {
    await core.directory.channel((await open(id)).run.request.channel).catch((error: unknown) => {
      throw new UsageError(messageOf(error));
    });
  };
  const attach = (id: string, uploads: Upload[]): Promise<Attachment[]> =>
    Promise.all(
      uploads.map(async ({ name, content, parameter }) => ({
        file: await storeFile(core.files, id, name, content.stream()),
        parameter,
      })),
    );
  const origin = (confirm: boolean): Omit<Request, 'ask' | 'attachments'> => ({
    via: 'cli',
    user: OPERATOR,
    channel: CLI_CHANNEL,
    confirmed: confirm ? {} : undefined,
  });

  return {
    async catalog() {
      const { registry, templates, problems } = core.catalog();
      return { skills: registry.skills, templates, problems };
    },

    async ask({ id, uploads, confirm }, text) {
      await openRun(core, id, {
        ...origin(confirm),
        ask: askInWords(core.catalog(), text),
        attachments: await attach(id, uploads),
      });
    },

    async start({ id, uploads, confirm, store }, named, given) {
      const startable = lookUp(core.catalog(), named);
      if (typeof startable === 'string') throw new UsageError(startable);
      const { timezone } = await core.directory.person(OPERATOR);
      const unstored = uploads.map(({ name, parameter }) => ({ file: { remote: '', name }, parameter }));
      const { values, attachments, errors, repairs } = fillForm(core, id, timezone, startable, {
        values: given,
        attachments: unstored,
      });
      if (Object.keys(errors).length > 0) return { ok: false, message: Object.values(errors).join('\n'), errors };

      const placed = uploads.map((upload, index) => ({ ...upload, parameter: attachments[index]?.parameter }));
      await openRun(core, id, {
        ...origin(confirm),
        store,
        ask: startable.askWith(values),
        repairs,
        attachments: await attach(id, placed),
      });
      return { ok: true, message: `Started ${id}.` };
    },

    async undo({ id, confirm }, target) {
      await checkReach(target);
      return requestUndo(core, id, target, origin(confirm));
    },

    async steer(id, steering, uploads = []) {
      await checkReach(id);
      const attachments = await attach(id, uploads);
      if (steering.do === 'reply') return steer(core, id, OPERATOR, { ...steering, attachments });
      if (steering.do === 'fill')
        return steer(core, id, OPERATOR, { ...steering, given: { ...steering.given, attachments } });
      return steer(core, id, OPERATOR, steering);
    },

    async wake(id) {
      const { run } = await open(id);
      if (!run.outcome) await core.wake(id, run.length);
    },

    async progress(id, length) {
      const log = await open(id);
      const startedAt = Date.now();
      for (let waitedMs = 0; length !== undefined && !isAtRest(log.run); waitedMs = Date.now() - startedAt) {
        if (waitedMs > (log.run.length > length ? REPORT_MS : LONG_POLL_MS)) break;
        await sleep(Math.min(20 + waitedMs / 10, REPORT_MS));
        await log.catchUp();
      }
      const { run } = log;
      return {
        view: viewOf(run),
        length: run.length,
        isAtRest: isAtRest(run),
        files: madeFiles([...run.steps.values()]),
      };
    },

    async list(filter, limit) {
      const logs = await Promise.all(
        (await listRuns(core, filter, limit)).map(({ id }) => RunLog.open(core.journal, id)),
      );
      return logs.flatMap((log) => (log ? [viewOf(log.run)] : []));
    },

    file: (file) => readStored(core.files, file),
    ...auditOperationsOf(core),
  };
}

function isAtRest(run: Run): boolean {
  return run.outcome !== undefined || (run.isParked && statusOf(run) === 'waiting');
}
