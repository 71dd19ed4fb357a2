/** A backup is a data folder in a gzipped tar. Gzip's checksum and length cover all that it holds. */
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, normalize } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import pLimit from 'p-limit';
import { create, type ReadEntry, UnpackSync } from 'tar';
import { sync, writeDurably } from '../durable-file.ts';
import { LASTING_NAMES } from '../folder/layout.ts';

const READ_BYTES = 1024 * 1024;
const SYNCS_AT_ONCE = 32;

/** The file appears only once it is whole, so a failure leaves the backup that was there. */
export async function pack(folder: string, file: string): Promise<void> {
  const tar = create({ cwd: folder, portable: true, strict: true, maxReadSize: READ_BYTES }, await readdir(folder));
  await pipeline(Readable.from(tar), createGzip({ level: constants.Z_BEST_SPEED }), (gzipped) =>
    writeDurably(file, `${file}.${randomUUID()}.part`, gzipped),
  );
}

/** Takes only plain files and folders, and only those of a data folder. Resolves once they are on disk. */
export async function unpack(file: string, folder: string): Promise<void> {
  const filter = (path: string, entry: unknown): boolean =>
    ['File', 'Directory'].includes((entry as ReadEntry).type) &&
    LASTING_NAMES.includes(normalize(path).split('/')[0] ?? '');
  const tar = new UnpackSync({ cwd: folder, strict: true, preserveOwner: false, filter });
  await pipeline(createReadStream(file), createGunzip(), async (chunks) => {
    for await (const chunk of chunks) tar.write(chunk);
  });
  tar.end();
  const paths = (await readdir(folder, { recursive: true })).map((name) => join(folder, name));
  await pLimit(SYNCS_AT_ONCE).map(paths, sync);
}
