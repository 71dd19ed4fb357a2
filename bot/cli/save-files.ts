import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UsageError } from '../errors.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import { tell } from './output.ts';
import type { Session } from './session.ts';

/** A file gets its name only once it is whole. */
export async function saveFiles(session: Session, files: FileRef[], folder: string): Promise<void> {
  for (const file of files) {
    const draft = join(folder, `.${randomUUID()}.draft`);
    try {
      await mkdir(folder, { recursive: true });
      const chunks = await session.operations.file(file);
      if (!chunks) {
        tell(`${file.name} is no longer in the file store.`);
        continue;
      }
      await writeFile(draft, chunks);
      const path = await pathFor(file, folder);
      await rename(draft, path);
      tell(`Saved ${path}`);
    } catch (error) {
      throw new UsageError(`Cannot save ${file.name} in ${folder}: ${messageOf(error)}.`);
    } finally {
      if (existsSync(draft)) await rm(draft);
    }
  }
}

/** A file that is already there with other content is kept, and the new one gets a number. */
async function pathFor(file: FileRef, folder: string): Promise<string> {
  const { name, ext } = parse(basename(file.name.replaceAll('\\', '/')).replace(/^\.+$|^$/, 'file'));
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${name}${copy > 1 ? `-${copy}` : ''}${ext}`);
    if (!existsSync(path) || (await hashOf(path).catch(() => undefined)) === file.sha256) return path;
  }
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
