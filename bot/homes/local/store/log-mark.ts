/**
 * A log that was cut short looks like one whose last write was interrupted. So `store.mark`, beside the store, says how
 * far the log had come. It is written after the log's sync and needs none itself: it may lag, but it never leads.
 */
import { closeSync, constants, fsyncSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { fileName, logNumbers } from './leveldb/file-names.ts';

export interface LogMark {
  log: number;
  bytes: number;
}

export function markPath(store: string): string {
  return `${store}.mark`;
}

/** Undefined if there is none, or none to be trusted. */
export function readLogMark(store: string): LogMark | undefined {
  if (!statSync(markPath(store), { throwIfNoEntry: false })) return undefined;
  const text = readFileSync(markPath(store), 'latin1');
  const [log = 0, bytes = 0] = text.split(' ').map(Number);
  return text === encode({ log, bytes }) ? { log, bytes } : undefined;
}

/** Returns the function to call after each synced write. It throws if the log is no longer in the folder. */
export function logMarker(store: string): () => void {
  let mark: LogMark | undefined;
  const sizeOf = (log: number): number | undefined =>
    statSync(join(store, fileName(log, 'log')), { throwIfNoEntry: false })?.size;

  function inNextLog(): LogMark {
    const log = logNumbers(store).at(-1) ?? -1;
    if (log <= (mark?.log ?? -1)) throw new Error(`its log was removed from ${store}, or changed`);
    // LevelDB syncs a new log's content, but not its name.
    withFile(store, constants.O_RDONLY, fsyncSync);
    return { log, bytes: sizeOf(log) ?? 0 };
  }

  return () => {
    const bytes = (mark && sizeOf(mark.log)) ?? 0;
    mark = mark && bytes > mark.bytes ? { log: mark.log, bytes } : inNextLog();
    const text = encode(mark);
    withFile(markPath(store), constants.O_WRONLY | constants.O_CREAT, (file) => writeSync(file, text, 0));
  };
}

/** Of one length, so that it is overwritten in place, which a full disk allows. */
function encode({ log, bytes }: LogMark): string {
  const padded = (number: number): string => String(number).padStart(12, '0');
  const place = `${padded(log)} ${padded(bytes)}`;
  return `${place} ${padded(crc32(place))}\n`;
}

function withFile(path: string, flags: number, use: (file: number) => unknown): void {
  const file = openSync(path, flags, 0o600);
  try {
    use(file);
  } finally {
    closeSync(file);
  }
}
