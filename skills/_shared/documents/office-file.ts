import { buffer } from 'node:stream/consumers';
import { SkillError } from 'skillhand/skill';
import yauzl, { type Entry } from 'yauzl';
import { MAX_MARKUP_MB } from './limits.ts';

const MAX_ENTRIES = 20_000;
/** Office keeps both its formats from before 2007 and its encrypted files in this container. */
const COMPOUND_FILE = 'd0cf11e0';

/** The XML inside a Word or PowerPoint file, by path. Pictures are never inflated. */
export async function xmlParts(bytes: Buffer, name: string): Promise<Record<string, Buffer>> {
  if (bytes.toString('hex', 0, 4) === COMPOUND_FILE) {
    const fix = 'Save it again in the current format, without a password.';
    throw new SkillError(422, `${name} is locked with a password, or is in the format of Office 2003. ${fix}`);
  }
  const tooLarge = new SkillError(413, `${name} unpacks to over ${MAX_MARKUP_MB} MB of markup. Split it into parts.`);
  try {
    const zip = await yauzl.fromBufferPromise(bytes);
    if (zip.entryCount > MAX_ENTRIES) throw tooLarge;
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) if (/\.(xml|rels)$/.test(entry.fileName)) entries.push(entry);
    // yauzl ends a stream that outgrows its declared size, so the declared sizes can be believed.
    if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > MAX_MARKUP_MB * 2 ** 20) throw tooLarge;
    const parts: Record<string, Buffer> = {};
    for (const entry of entries) parts[entry.fileName] = await buffer(await zip.openReadStreamPromise(entry));
    return parts;
  } catch (cause) {
    throw cause === tooLarge ? cause : damaged(name, cause);
  }
}

export function damaged(name: string, cause?: unknown): SkillError {
  return new SkillError(400, `${name} is damaged, or is not what its name says. Save it again.`, { cause });
}
