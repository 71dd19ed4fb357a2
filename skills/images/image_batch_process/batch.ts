import { posix } from 'node:path';
import { zipSync } from 'fflate';
import { type Call, type Done, type FileRef, SkillError } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { UNIX_FILE } from '../../_shared/zip-attributes.ts';
import { convert, explain } from './convert.ts';
import { MAX_FILES, MAX_TOTAL_MB, type Options } from './options.ts';
import { listSources } from './sources.ts';

/** Time kept back from the deadline to hand over the images that are finished. */
const UPLOAD_RESERVE_MS = 20_000;

interface Batch {
  files: FileRef[];
  processed: { source: string; result: string; width: number; height: number; source_bytes: number; bytes: number }[];
  problems: { source: string; problem: string }[];
}

export async function processBatch(images: FileRef[], options: Options, call: Call): Promise<Done<Batch>> {
  const sources = await listSources(images, options.encoding, call);
  const nameFor = uniqueNames(options.zip || sources.length > MAX_FILES);
  const results = new Map<string, Buffer>();
  const processed: Batch['processed'] = [];
  const problems: Batch['problems'] = [];

  for (const { name: source, size, read } of sources) {
    try {
      checkBudget(processed, call);
      const { bytes, extension, width, height, droppedFrames } = await convert(await read(), options);
      const result = nameFor(source, extension);
      results.set(result, bytes);
      processed.push({ source, result, width, height, source_bytes: size, bytes: bytes.length });
      if (droppedFrames > 0) problems.push({ source, problem: `Kept the first of ${droppedFrames + 1} frames` });
    } catch (error) {
      problems.push({ source, problem: explain(error) });
    }
  }

  if (processed.length === 0) throw new SkillError(400, `No image could be processed. ${listProblems(problems)}`);
  const count =
    processed.length === sources.length ? `${processed.length}` : `${processed.length} of ${sources.length}`;
  const summary = `Processed ${count} ${sources.length === 1 ? 'image' : 'images'}${describe(options)}: ${compare(processed, options)}`;
  return {
    message: `${summary} ${listProblems(problems)}`.trim(),
    data: { files: await handOver(results, options, call), processed, problems },
  };
}

function checkBudget(processed: Batch['processed'], call: Call): void {
  if (processed.reduce((sum, image) => sum + image.bytes, 0) > MAX_TOTAL_MB * 2 ** 20) {
    throw new Error(`Skipped, as the results had reached ${MAX_TOTAL_MB} MB. Send it again`);
  }
  if (processed.length > 0 && Date.parse(call.context.deadline) - Date.now() < UPLOAD_RESERVE_MS) {
    throw new Error('Skipped, as time ran out. Send it again');
  }
}

/** A zip of results keeps the folders. Either way, a.png and a.jpg must not both become a.webp. */
function uniqueNames(keepsFolders: boolean): (source: string, extension: string) => string {
  const taken = new Set<string>();
  return (source, extension) => {
    const { dir, name } = posix.parse(posix.resolve('/', source));
    const stem = keepsFolders ? posix.join(dir, name).slice(1) : name;
    let candidate = `${stem}.${extension}`;
    for (let copy = 2; taken.has(candidate.toLowerCase()); copy++) candidate = `${stem}-${copy}.${extension}`;
    taken.add(candidate.toLowerCase());
    return candidate;
  };
}

async function handOver(results: Map<string, Buffer>, { zip }: Options, call: Call): Promise<FileRef[]> {
  const hasFolders = [...results.keys()].some((name) => name.includes('/'));
  if (zip || results.size > MAX_FILES || hasFolders) {
    return [await call.write('images.zip', zipSync(Object.fromEntries(results), { level: 0, ...UNIX_FILE }))];
  }
  const files: FileRef[] = [];
  for (const [name, bytes] of results) files.push(await call.write(name, bytes));
  return files;
}

function describe({ width, height, format }: Options): string {
  const parts = [width && `width up to ${width} px`, height && `height up to ${height} px`, format?.toUpperCase()];
  const given = parts.filter(Boolean);
  return given.length > 0 ? ` (${given.join(', ')})` : '';
}

function compare(processed: Batch['processed'], { width, height, enlarge }: Options): string {
  const before = processed.reduce((sum, image) => sum + image.source_bytes, 0);
  const after = processed.reduce((sum, image) => sum + image.bytes, 0);
  const percent = Math.floor((100 * Math.abs(after - before)) / before);
  const change = percent === 0 ? '' : `, ${percent}% ${after < before ? 'smaller' : 'larger'}`;
  const named = (images: Batch['processed']): string =>
    images.length > 3 ? `${images.length} images` : images.map(({ source }) => source).join(', ');
  const same = processed.filter((image) => image.bytes === image.source_bytes);
  const grown = processed.filter((image) => image.bytes > image.source_bytes);
  const isBelow = (size: number, wanted = Number.POSITIVE_INFINITY): boolean => size < wanted;
  const small = processed.filter((it) => (width || height) && isBelow(it.width, width) && isBelow(it.height, height));
  const sentences = [
    `${sizeOf(before)} before, ${sizeOf(after)} after${change}.`,
    small.length > 0 &&
      !enlarge &&
      `Already below that size, and not enlarged: ${named(small)}. enlarge=true does that.`,
    same.length > 0 && `Could not be made smaller: ${named(same)}.`,
    grown.length > 0 && `Larger in the format, size or quality that was asked for: ${named(grown)}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function listProblems(problems: Batch['problems']): string {
  const shown = problems.slice(0, 3).map(({ source, problem }) => `${source}: ${problem}.`);
  if (problems.length > shown.length) shown.push(`${problems.length - shown.length} more had problems.`);
  return shown.join(' ');
}
