import { isUtf8 } from 'node:buffer';
import type { Call } from 'skillhand/skill';
import type { Entry } from 'yauzl';

/** The extra field in which some programs repeat a name in UTF-8. yauzl prefers it. */
const UNICODE_PATH = 0x7075;

/** Windows writes names in its DOS code page, and does not say which. They are decoded together, as one is little to go by. */
export async function entryNames(
  entries: Entry[],
  zipName: string,
  encoding: string | undefined,
  call: Call,
): Promise<Map<Entry, string>> {
  const legacy = entries.filter(({ fileNameRaw }) => !isUtf8(fileNameRaw) && !fileNameRaw.includes('\n'));
  const unlabelled = legacy.filter(({ extraFields }) => !extraFields.some(({ id }) => id === UNICODE_PATH));
  const lines = Buffer.concat(unlabelled.flatMap(({ fileNameRaw }) => [fileNameRaw, Buffer.from('\n')]));
  const options = { name: `the names in ${zipName}`, encoding, dos: true };
  const decoded = lines.length > 0 ? (await call.readText(lines, options)).split('\n') : [];

  function nameOf(entry: Entry): string {
    // macOS writes UTF-8 names without setting the flag that says so.
    if (isUtf8(entry.fileNameRaw)) return entry.fileNameRaw.toString();
    return decoded[unlabelled.indexOf(entry)] ?? entry.fileName;
  }
  return new Map(entries.map((entry) => [entry, nameOf(entry).replaceAll('\\', '/')]));
}
