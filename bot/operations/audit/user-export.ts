import { Zip, ZipPassThrough } from 'fflate';
import { grantsOf } from '../../engine/connections/grants.ts';
import type { Core } from '../../engine/core.ts';
import { notesOf } from '../../engine/people/notes.ts';
import { exportedBy } from '../../engine/record/others.ts';
import { cursorOf, indexedRuns } from '../../engine/record/run-index.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { isRecord } from '../../is-record.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import type { Chunks, FileStore } from '../../store/files/file-store.ts';
import { fileId, fileKey, filesIn } from '../../store/files/run-files.ts';
import { type Entry, emptyHead } from '../../store/journal/chain.ts';
import { tokensOf } from '../personal-tokens.ts';
import { allSchedules } from '../triggers/schedules.ts';
import { concealer } from './conceal.ts';
import { jsonLine } from './export.ts';
import { recordOf } from './record.ts';

/** A person's own runs come first, and then those of others in which they took part. */
export interface Bookmark {
  role: 'user' | 'other';
  after?: string;
}

export interface Part {
  zip: Chunks;
  runs: number;
  next?: Bookmark;
}

/** A part ends with the run that takes it past either of these. */
const PART_BYTES = 50 * 1024 * 1024;
const PART_MS = 20_000;

/** One archive: `runs.jsonl`, `events.jsonl`, `notes.jsonl`, `schedules.jsonl`, and each file as `files/ID/NAME`. */
export async function exportPart(core: Core, store: FileStore, user: string, from: Bookmark): Promise<Part> {
  const conceal = concealer(core.catalog());
  const stopAt = core.now() + PART_MS;
  const records: string[] = [];
  const events: string[] = [];
  const files: FileRef[] = [];
  let bytes = 0;
  let next: Bookmark | undefined;

  for await (const { id, bookmark } of runsOf(core, user, from)) {
    const run = await loadRun(core.journal, id);
    if (!run) continue;
    const isOwn = run.request.user === user;
    const all = await core.journal.read(emptyHead(id));
    const entries = isOwn ? all : all.filter(({ body }) => isRecord(body) && body.by === user);
    if (isOwn) records.push(jsonLine(conceal(recordOf(run))));
    for (const line of conceal(entries).map(jsonLine)) {
      events.push(line);
      bytes += line.length;
    }
    // The archive that an admin made of somebody else is not the admin's data.
    for (const file of exportedBy(run).length === 0 ? ownFiles(id, entries) : []) {
      files.push(file);
      bytes += file.size;
    }
    next = bytes > PART_BYTES || core.now() > stopAt ? bookmark : undefined;
    if (next) break;
  }

  const text = (lines: string[]): Uint8Array => Buffer.from(lines.map((line) => `${line}\n`).join(''));
  const schedules = next ? [] : conceal((await allSchedules(core.state)).filter((it) => it.user === user));
  const lists = {
    'runs.jsonl': text(records),
    'events.jsonl': text(events),
    'schedules.jsonl': text(schedules.map(jsonLine)),
    ...(await keptLists(core, user, next)),
  };
  return { zip: zipOf(lists, files, store), runs: records.length, next };
}

/** These go in the last part, of someone who has any. */
async function keptLists(core: Core, user: string, next?: Bookmark): Promise<Record<string, Uint8Array>> {
  const { state } = core;
  const lists: Record<string, object[]> = next
    ? {}
    : {
        'notes.jsonl': await notesOf(state, user),
        'tokens.jsonl': await tokensOf(state, user),
        'connections.jsonl': await grantsOf(core, user),
      };
  const kept = Object.entries(lists).filter(([, items]) => items.length > 0);
  return Object.fromEntries(kept.map(([name, items]) => [name, Buffer.from(`${items.map(jsonLine).join('\n')}\n`)]));
}

async function* runsOf(
  { state }: Core,
  user: string,
  from: Bookmark,
): AsyncIterable<{ id: string; bookmark: Bookmark }> {
  const stretches: Bookmark[] = from.role === 'user' ? [from, { role: 'other' }] : [from];
  for (const { role, after } of stretches) {
    for await (const summary of indexedRuns(state, { [role]: user, after })) {
      yield { id: summary.id, bookmark: { role, after: cursorOf(summary) } };
    }
  }
}

/** Only the files that the run itself stored, since one that it reused may be someone else's. */
function ownFiles(run: string, entries: Entry[]): FileRef[] {
  return filesIn(entries).filter(({ id }) => id.startsWith(fileId(run, '')));
}

async function* zipOf(lists: Record<string, Uint8Array>, files: FileRef[], store: FileStore): Chunks {
  const written: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    written.push(chunk);
  });
  async function* add(path: string, content: Chunks | Uint8Array[]): Chunks {
    const entry = new ZipPassThrough(path);
    zip.add(entry);
    for await (const chunk of content) {
      entry.push(chunk);
      yield* written.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }

  for (const [path, bytes] of Object.entries(lists)) yield* add(path, [bytes]);
  for (const { id, name } of files) {
    const content = await store.read(fileKey(id));
    if (content) yield* add(`files/${id}/${name.replace(/[\\/:\p{Cc}]|^\.*$/gu, '_')}`, content);
  }
  zip.end();
  yield* written;
}
