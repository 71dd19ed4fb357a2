import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, posix, relative, resolve, sep } from 'node:path';
import { bundleSkill } from '../../catalog/compile/bundle.ts';
import { manifestFile } from '../../catalog/compile/discover.ts';
import { filesIn } from '../../catalog/compile/fingerprint.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { ProcessSkill } from '../../catalog/registry/source.ts';
import { UsageError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import { imageLock } from './image-lock.ts';
import { programInImage } from './mcp-program.ts';
import { neededPackages } from './needed-packages.ts';

/** By path in the build context: the content, or a file to copy. */
type Context = Map<string, string | Uint8Array | { copyOf: string }>;

/** The Dockerfile's WORKDIR. It is the same for every skill, so `name@1.2.0/` keeps the image that `name/` had. */
const SKILL_FOLDER = '/var/task/skills/domain/skill';
const FOR_AUTHORS_ONLY = /^(evals\.jsonl|test_.*\.py|.*_test\.py|.*\.test\.\w+)$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;

/**
 * Writes a skill's Docker build context, for linux/amd64, into a folder of its own under `outDir`.
 * The bytes depend only on the skill's code, its packages and Skillhand's skill runtime.
 */
export async function stageImage({ manifest, source }: ProcessSkill, outDir: string): Promise<{ directory: string }> {
  const { runtime, folder } = source;
  const context = runtime === 'program' ? programContext(folder) : await typescriptContext(manifest, folder);
  const directory = resolve(outDir, `${manifest.id}@${manifest.version}`);
  await writeContext(directory, context);
  return { directory };
}

function programContext(folder: string): Context {
  if (!existsSync(join(folder, 'Dockerfile'))) {
    const example = join(packageRoot(), 'skills', 'examples', 'text_diff', 'Dockerfile');
    const fix = `A skill.yaml skill needs one to run on AWS. Start from a copy of ${example}.`;
    throw new UsageError(`${join(folder, 'Dockerfile')} is missing. ${fix}`);
  }
  const files = [...runTimeFiles(folder), ...[join(folder, '.dockerignore')].filter((file) => existsSync(file))];
  return new Map(files.map((file) => [relative(folder, file), { copyOf: file }]));
}

async function typescriptContext(manifest: Manifest, folder: string): Promise<Context> {
  const assetFolders = new Set([folder]);
  const file = manifestFile(folder);
  const program = basename(file) === 'mcp.yaml' ? programInImage(file) : undefined;
  const bundle = await bundleSkill({
    file,
    outDir: folder,
    packages: 'bare',
    // Only code that uses import.meta is located, and only such code can find a file beside itself.
    locate(file) {
      const [shared] = file.match(/^.*[\\/]_shared(?=[\\/])/) ?? [];
      if (shared) assetFolders.add(shared);
      return imagePath(folder, file);
    },
  });
  const packages = imageLock(neededPackages(manifest, folder, bundle));
  const context: Context = new Map();
  const dockerfile = await readFile(join(packageRoot(), 'bot', 'homes', 'containers', 'Dockerfile'), 'utf8');
  context.set('Dockerfile', dockerfile + (program?.extraLines ?? ''));
  context.set('package.json', `${JSON.stringify(packages.manifest, null, 2)}\n`);
  context.set('package-lock.json', `${JSON.stringify(packages.lock, null, 2)}\n`);
  for (const [name, bytes] of bundle.files) {
    context.set(`task/bundle/${name}`, name.endsWith('.map') ? relocatedMap(bytes, folder) : bytes);
  }
  const assets = [...assetFolders].flatMap(runTimeFiles).filter((file) => !TYPESCRIPT.test(file));
  for (const file of assets) context.set(posix.relative('/var', imagePath(folder, file)), { copyOf: file });
  for (const own of program ? runTimeFiles(folder) : [])
    context.set(`task/${program?.place}${relative(folder, own)}`, { copyOf: own });
  return context;
}

function runTimeFiles(folder: string): string[] {
  return filesIn(folder).filter((file) => !FOR_AUTHORS_ONLY.test(basename(file)));
}

/** Where a file of this machine is in the image. Files of the skill's repository keep their places around it. */
function imagePath(folder: string, file: string): string {
  const from = (base: string): string => relative(base, file).replaceAll(sep, '/');
  const runtimeFolder = join(packageRoot(), 'bot');
  if (file.startsWith(runtimeFolder + sep)) return posix.join('/var/task/skillhand', from(runtimeFolder));
  const isInRepository = !from(folder).startsWith('../../../../');
  return isInRepository ? posix.join(SKILL_FOLDER, from(folder)) : posix.join('/var/task/linked', basename(file));
}

function relocatedMap(bytes: Uint8Array, folder: string): string {
  const map: { sources: string[] } = JSON.parse(Buffer.from(bytes).toString());
  const sources = map.sources.map((source) => imagePath(folder, resolve(folder, decodeURIComponent(source))));
  return JSON.stringify({ ...map, sources });
}

async function writeContext(directory: string, context: Context): Promise<void> {
  await rm(directory, { recursive: true, force: true });
  for (const [path, content] of context) {
    const target = join(directory, path);
    const isCopy = typeof content === 'object' && 'copyOf' in content;
    const isExecutable = isCopy && ((await stat(content.copyOf)).mode & 0o100) !== 0;
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, isCopy ? await readFile(content.copyOf) : content, { mode: isExecutable ? 0o755 : 0o644 });
  }
  await makeReadable(directory);
}

/** Lambda's user owns none of its code, so all of it must be readable, whatever the umask. */
export async function makeReadable(path: string): Promise<void> {
  const found = await stat(path);
  await chmod(path, found.isDirectory() || found.mode & 0o100 ? 0o755 : 0o644);
  if (found.isDirectory()) await Promise.all((await readdir(path)).map((name) => makeReadable(join(path, name))));
}
