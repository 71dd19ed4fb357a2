import { createReadStream, openAsBlob } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { blob } from 'node:stream/consumers';
import { messageOf, UsageError } from '../errors.ts';
import type { Upload } from '../operations/starting.ts';
import { MAX_ATTACHMENT_BYTES } from '../store/files/run-files.ts';

const TOO_LARGE = `it is larger than the limit of ${MAX_ATTACHMENT_BYTES / 2 ** 20} MB`;

/** Each is `PATH`, or `PARAM=PATH` if parameters can be named. */
export function readUploads(given: string[] = [], { named }: { named: boolean }): Promise<Upload[]> {
  return Promise.all(
    given.map(async (argument) => {
      const { parameter, path = argument } = (named && /^(?<parameter>\w+)=(?<path>.+)$/s.exec(argument)?.groups) || {};
      try {
        return { name: basename(path), content: await blobOf(path), parameter };
      } catch (error) {
        const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
        throw new UsageError(`Cannot read ${path}: ${isAbsent ? 'there is no such file' : messageOf(error)}.`);
      }
    }),
  );
}

/** A pipe can be read only once and has no size, so it is read here, up to a byte past the limit. */
async function blobOf(path: string): Promise<Blob> {
  await access(path, constants.R_OK);
  const stats = await stat(path);
  if (stats.size > MAX_ATTACHMENT_BYTES) throw new Error(TOO_LARGE);
  if (stats.isFile() && stats.size > 0) return openAsBlob(path);
  const piped = await blob(createReadStream(path, { end: MAX_ATTACHMENT_BYTES }));
  if (piped.size > MAX_ATTACHMENT_BYTES) throw new Error(TOO_LARGE);
  return piped as Blob;
}

export function parsePairs(given: string[] = []): [string, string][] {
  return given.map((pair) => {
    const split = pair.indexOf('=');
    if (split < 1) throw new UsageError(`--param takes NAME=VALUE, but got "${pair}".`);
    return [pair.slice(0, split), pair.slice(split + 1)];
  });
}
