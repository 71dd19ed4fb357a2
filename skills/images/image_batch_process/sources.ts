import { buffer } from 'node:stream/consumers';
import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import yauzl, { type Entry } from 'yauzl';
import { entryNames } from './entry-names.ts';
import { MAX_IMAGES, MAX_TOTAL_MB } from './options.ts';

const MAX_ZIP_ENTRIES = 5000;
const SYSTEM_FILE = /(^|\/)(__MACOSX\/|\.DS_Store$|Thumbs\.db$|desktop\.ini$)|\/$/;

/** An image that has been listed but not yet read. */
export interface Source {
  name: string;
  size: number;
  read(): Promise<Buffer>;
}

/** Lists the attachments and the contents of each zip. Nothing is inflated until the limits have been checked. */
export async function listSources(files: FileRef[], encoding: string | undefined, call: Call): Promise<Source[]> {
  checkLimits(files);
  const sources: Source[] = [];
  for (const file of files) {
    if (/\.zip$/i.test(file.name)) sources.push(...(await listZip(file, encoding, call)));
    else sources.push({ name: file.name, size: file.size, read: () => call.read(file) });
  }
  checkLimits(sources);
  if (sources.length === 0) throw new SkillError(400, 'The zip is empty. Attach one that holds images.');
  return sources;
}

function checkLimits(files: { size: number }[]): void {
  if (files.length > MAX_IMAGES) {
    throw new SkillError(413, `There are ${files.length} files and the limit is ${MAX_IMAGES}. Send them in parts.`);
  }
  const totalMb = Math.ceil(files.reduce((sum, file) => sum + file.size, 0) / 2 ** 20);
  if (totalMb > MAX_TOTAL_MB) {
    throw new SkillError(413, `The files expand to ${totalMb} MB and the limit is ${MAX_TOTAL_MB} MB. Send fewer.`);
  }
}

async function listZip(file: FileRef, encoding: string | undefined, call: Call): Promise<Source[]> {
  const zipName = file.name;
  const bytes = await call.read(file);
  try {
    const zip = await yauzl.fromBufferPromise(bytes);
    if (zip.entryCount > MAX_ZIP_ENTRIES) {
      throw new SkillError(413, `${zipName} has ${zip.entryCount} entries. Send at most ${MAX_IMAGES} images.`);
    }
    const entries: Entry[] = [];
    // yauzl refuses a path that leaves the root, and ends a stream that outgrows its declared size.
    for await (const entry of zip.eachEntry()) entries.push(entry);

    const sources: Source[] = [];
    for (const [entry, name] of await entryNames(entries, zipName, encoding, call)) {
      if (SYSTEM_FILE.test(name)) continue;
      if (entry.isEncrypted()) throw new SkillError(400, `${zipName} has a password. Zip the images without one.`);
      sources.push({ name, size: entry.uncompressedSize, read: () => zip.openReadStreamPromise(entry).then(buffer) });
    }
    return sources;
  } catch (error) {
    if (error instanceof SkillError) throw error;
    const reason = error instanceof Error ? error.message : String(error);
    const problem = /^(absolute|invalid relative) path/.test(reason)
      ? `holds a path outside its own folder (${reason})`
      : 'is damaged or is not a zip';
    throw new SkillError(400, `${zipName} ${problem}. Zip the images again.`, { cause: error });
  }
}
