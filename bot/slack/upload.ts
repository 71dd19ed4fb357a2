import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '../backoff.ts';
import type { Thread } from '../engine/record/threads.ts';
import { PermanentError } from '../engine/report/surface.ts';
import { say } from '../language/line.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { Chunks, FileStore } from '../store/files/file-store.ts';
import { readStored } from '../store/files/run-files.ts';
import { asPermanent } from './faults.ts';
import { transferring } from './transfer.ts';
import type { Workspace } from './workspace.ts';

/* `filesUploadV2` holds a whole file in memory, under the time limit of a Web API call. So its steps are taken here. */

/** These come to about 13 seconds. */
const LOOKS = { times: 7, firstMs: 200 };

export interface Outgoing {
  name: string;
  size: number;
  open(): Promise<Chunks>;
}

/** A file that Slack has, and that nobody can see until it is shared. */
export interface Staged {
  id: string;
  title: string;
}

export function storedFile(files: FileStore, file: FileRef): Outgoing {
  async function open(): Promise<Chunks> {
    const chunks = await readStored(files, file);
    if (!chunks) throw new PermanentError(say('file.gone'));
    return chunks;
  }
  return { name: file.name, size: file.size, open };
}

export function textFile(name: string, text: string): Outgoing {
  return { name, size: Buffer.byteLength(text), open: async () => Readable.from(Buffer.from(text)) };
}

export async function stage({ client }: Workspace, { name, size, open }: Outgoing): Promise<Staged> {
  if (size === 0) throw new PermanentError(say('file.empty'));
  const { file_id = '', upload_url = '' } = await client.files.getUploadURLExternal({ filename: name, length: size });
  await transferring(async ({ signal, watch }) => {
    const body = Readable.from(watch(await open()), { objectMode: false, signal });
    const response = await fetch(upload_url, {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream', 'content-length': String(size) },
      body,
      duplex: 'half',
      // To be able to follow one, `fetch` would keep all that it has sent.
      redirect: 'error',
      signal,
    }).catch((error: unknown) => Promise.reject(body.errored ?? error));
    if (!response.ok) throw new Error(`Slack answered ${response.status} to the upload of ${name}.`);
  });
  return { id: file_id, title: name };
}

export async function share(workspace: Workspace, place: Thread, files: [Staged, ...Staged[]]): Promise<void> {
  const sharing = { channel_id: await workspace.conversationOf(place.channel), files };
  await workspace.client.files.completeUploadExternal(place.thread ? { ...sharing, thread_ts: place.thread } : sharing);
}

/** The timestamps of the messages that hold a file, by conversation. Each outlasts the file, saying that it was deleted. */
export async function sharesOf({ client }: Workspace, file: string): Promise<Record<string, string[]>> {
  const shares = (await client.files.info({ file })).file?.shares;
  const places = Object.entries({ ...shares?.public, ...shares?.private });
  return Object.fromEntries(places.map(([channel, messages]) => [channel, messages.flatMap(({ ts }) => ts ?? [])]));
}

export async function isShared(workspace: Workspace, file: string): Promise<boolean> {
  return Object.keys(await sharesOf(workspace, file)).length > 0;
}

/** Slack shows a file some time after `share` returns. False if that was not seen, though it may yet happen. */
export async function untilShared(workspace: Workspace, file: string): Promise<boolean> {
  for (let looks = 0; looks < LOOKS.times; looks++) {
    if (looks > 0) await sleep(backoffMs(LOOKS, looks - 1));
    try {
      if (await isShared(workspace, file)) return true;
    } catch (error) {
      if (asPermanent(error)) break;
    }
  }
  return false;
}
