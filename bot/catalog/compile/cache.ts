import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import type { Manifest } from '../registry/manifest.ts';
import type { Problem } from '../registry/registry.ts';
import type { PinnedTool, PlaybookSource } from '../registry/source.ts';
import { filesIn, hashOf, stampOf } from './fingerprint.ts';

/** What compiling one folder gave. */
export interface Compiled {
  folder: string;
  manifest: Manifest;
  digest: string;
  /** A program's command, the name of a TypeScript skill's build, or all of a playbook. */
  start: { command: string[] } | { build: string } | { playbook: PlaybookSource };
  /** For an MCP server, whose function this is: its tools, or what is wrong with each. */
  tools?: ({ manifest: Manifest; tool: PinnedTool } | Problem)[];
  /** The npm packages that its code imports. */
  imports: string[];
  /** The paths outside the folder on which the result depends, whether or not they exist. */
  dependsOn: string[];
}

type Entry = Compiled & { stamp: string };

/** The cache takes no writes, which is no skill's fault. */
export class CacheError extends UsageError {}

const FORMAT = 'v1';

/** Another process may still start skills from a build that an edit replaced, so it is kept this long. */
const KEEP_REPLACED_MS = 7 * 24 * 3_600_000;

/**
 * `builds/<hash of content>/` never changes. `entries/<hash of folder>.json` points to a folder's latest good build.
 * Both appear by rename, so processes can share the cache without a lock.
 */
export class CompileCache {
  readonly #dir: string;
  readonly #builds: string;
  readonly #entries: string;
  readonly #compilerStamp: string;

  constructor(dir: string) {
    this.#dir = dir;
    for (const part of ['builds', 'entries']) {
      this.#writing(() => fs.mkdirSync(join(dir, FORMAT, part), { recursive: true, mode: 0o700 }));
    }
    this.#builds = fs.realpathSync(join(dir, FORMAT, 'builds'));
    this.#entries = join(dir, FORMAT, 'entries');
    const compiler = ['compile', 'declared', 'mcp', 'playbooks', 'registry'].flatMap((part) =>
      filesIn(join(packageRoot(), 'bot', 'catalog', part)),
    );
    this.#compilerStamp = stampOf(compiler).stamp;
  }

  buildPath(build: string): string {
    return join(this.#builds, build);
  }

  /** The folder's result, unless something that it came from has changed. */
  get(folder: string): Compiled | undefined {
    const entry = readEntry(this.#entryPath(folder));
    if (!entry || entry.stamp !== this.#stampOf(entry).stamp) return undefined;
    return 'build' in entry.start && !fs.existsSync(this.buildPath(entry.start.build)) ? undefined : entry;
  }

  /** A result is not kept if a file changed after its compilation began, since it may show either state. */
  set(compiled: Compiled, startedAtMs: number): void {
    const { stamp, changedAtMs } = this.#stampOf(compiled);
    if (changedAtMs >= startedAtMs) return;
    const path = this.#entryPath(compiled.folder);
    const replaced = readEntry(path)?.start;
    const draft = `${path}.${randomUUID()}`;
    this.#writing(() => {
      if (replaced && 'build' in replaced) touch(this.buildPath(replaced.build));
      fs.writeFileSync(draft, JSON.stringify({ ...compiled, stamp }));
      fs.renameSync(draft, path);
    }, draft);
  }

  /** Stores a bundle and returns its name. */
  addBuild(files: Map<string, Uint8Array>): string {
    const build = hashOf([...files].flat());
    const path = this.buildPath(build);
    if (this.#writing(() => touch(path))) return build;
    const draft = this.buildPath(`draft-${randomUUID()}`);
    try {
      this.#writing(() => {
        fs.mkdirSync(draft, { mode: 0o700 });
        for (const [name, bytes] of files) fs.writeFileSync(join(draft, name), bytes);
        fs.renameSync(draft, path);
      }, draft);
    } catch (error) {
      const anotherProcessWon = fs.existsSync(path);
      if (!anotherProcessWon) throw error;
    }
    return build;
  }

  /** Removes old builds that no skill points to, and old entries of folders that are gone. */
  prune(): void {
    const current = new Set<string>();
    for (const name of fs.readdirSync(this.#entries)) {
      const path = join(this.#entries, name);
      const entry = readEntry(path);
      if (!entry || !fs.existsSync(entry.folder)) removeIfOld(path);
      else if ('build' in entry.start) current.add(entry.start.build);
    }
    for (const build of fs.readdirSync(this.#builds)) {
      if (!current.has(build)) removeIfOld(this.buildPath(build));
    }
  }

  #writing<T>(write: () => T, draft?: string): T {
    try {
      return write();
    } catch (cause) {
      if (draft) fs.rmSync(draft, { recursive: true, force: true });
      const fix = 'Make room there, or set SKILLHAND_CACHE_DIR to another folder. All that it holds can be deleted.';
      throw new CacheError(`Cannot write to the cache in ${this.#dir}: ${messageOf(cause)}. ${fix}`, { cause });
    }
  }

  #entryPath(folder: string): string {
    return join(this.#entries, `${hashOf([folder, packageRoot()])}.json`);
  }

  #stampOf({ folder, dependsOn }: Compiled): { stamp: string; changedAtMs: number } {
    const { stamp, changedAtMs } = stampOf([...filesIn(folder), ...dependsOn]);
    return { stamp: stamp + this.#compilerStamp, changedAtMs };
  }
}

/** A missing or damaged entry only costs a compilation. */
function readEntry(path: string): Entry | undefined {
  try {
    return JSON.parse(fs.readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/** Restarts a build's time to live. False if it does not exist. */
function touch(path: string): boolean {
  const exists = fs.existsSync(path);
  if (exists) fs.utimesSync(path, new Date(), new Date());
  return exists;
}

function removeIfOld(path: string): void {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (stats && Date.now() - stats.mtimeMs > KEEP_REPLACED_MS) fs.rmSync(path, { recursive: true, force: true });
}
