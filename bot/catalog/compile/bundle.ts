import { existsSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type OnResolveArgs, type OnResolveResult, type Plugin, type PluginBuild, transform } from 'esbuild';
import { packageRoot } from '../../package-root.ts';
import { declaredEntry } from '../declared/entry.ts';
import { readServerFile, serverEntry } from '../mcp/read-server.ts';
import { build } from './esbuild.ts';
import { packageLocations, packageNameOf } from './packages.ts';

export interface BundleOptions {
  /** The skill's `skill.ts`. */
  file: string;
  /** Nothing is written there. Source maps are relative to it. */
  outDir: string;
  /** `absolute` runs in place from any folder. `bare` is for a bundle with its own node_modules, as in an image. */
  packages: 'absolute' | 'bare';
  /** Where a source file will be when the bundle runs, for `import.meta`. Default: where it is now. */
  locate?(sourceFile: string): string;
  /** Further entry points, by output name. */
  entries?: Record<string, string>;
}

export interface Bundle {
  /** By name. `main.mjs` serves the skill on the Lambda Runtime API. */
  files: Map<string, Uint8Array>;
  /** Every source file that went in. */
  sources: string[];
  /** The npm packages that the skill's own code imports, but for zod. */
  imports: string[];
  /** Every package that the files import, the runtime's too. */
  externals: External[];
}

export interface External {
  name: string;
  /** The name that a `bare` bundle imports it by. It differs if the runtime and the skill each have their own copy. */
  alias: string;
  /** The folder that it is looked up from. */
  from: string;
  isRuntime: boolean;
}

const MAIN = 'skillhand:main';
const botFolder = join(packageRoot(), 'bot') + sep;

/** Bundles a skill's own code with the skill runtime, and leaves npm packages out. Throws esbuild's `BuildFailure`. */
export async function bundleSkill(options: BundleOptions): Promise<Bundle> {
  const workingDir = dirname(options.file);
  const externals: External[] = [];
  const { outputFiles, metafile } = await build({
    absWorkingDir: workingDir,
    entryPoints: { main: MAIN, ...options.entries },
    outdir: options.outDir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // Node loads the packages, so resolve them as it does: without the `module` condition.
    conditions: [],
    // The comments between modules name paths on this machine.
    minifyWhitespace: options.packages === 'bare',
    sourcemap: true,
    sourcesContent: false,
    metafile: true,
    write: false,
    logLevel: 'silent',
    plugins: [
      mainEntry(options.file),
      declaredSkill(options.file),
      externalPackages(options, externals),
      sourceLocations(options),
    ],
  });
  return {
    files: new Map(outputFiles.map(({ path, contents }) => [basename(path), contents])),
    sources: Object.keys(metafile.inputs)
      .filter((input) => input !== MAIN)
      .map((input) => resolve(workingDir, input)),
    imports: [...new Set(externals.filter(({ isRuntime }) => !isRuntime).map(({ name }) => name))].sort(),
    externals,
  };
}

function mainEntry(file: string): Plugin {
  const contents = `
    import { serveSkill } from ${JSON.stringify(join(botFolder, 'skill-api', 'runtime.ts'))};
    import skill from ${JSON.stringify(file)};
    await serveSkill(skill);`;
  return {
    name: 'main-entry',
    setup(bundler) {
      bundler.onResolve({ filter: /^skillhand:main$/ }, () => ({ namespace: 'skillhand', path: 'main' }));
      bundler.onLoad({ filter: /^main$/, namespace: 'skillhand' }, () => ({ contents, resolveDir: dirname(file) }));
    },
  };
}

function externalPackages({ file, packages }: BundleOptions, externals: External[]): Plugin {
  const ownLookup = Symbol('own lookup');

  async function place(bundler: PluginBuild, args: OnResolveArgs): Promise<OnResolveResult | undefined> {
    const { path, kind, importer } = args;
    if (args.pluginData === ownLookup || isBuiltin(path) || isAbsolute(path)) return undefined;
    const api = /^skillhand(?:\/skill|\/(http|sql))?$/.exec(path);
    if (api) return { path: join(botFolder, 'skill-api', api[1] ?? '', 'index.ts') };

    // The runtime and the skill must share one zod, whatever the user has installed.
    const name = packageNameOf(path);
    const isOurs = name === 'zod' || importer.startsWith(botFolder);
    const resolveDir = isOurs ? packageRoot() : args.resolveDir;
    const found = await bundler.resolve(path, { kind, importer, resolveDir, pluginData: ownLookup });
    const isLocalAlias = found.path !== '' && !found.path.split(sep).includes('node_modules');
    if (isLocalAlias && !isOurs) return undefined;

    const alias = isOurs && packages === 'bare' ? runtimeAlias(name, dirname(file)) : name;
    externals.push({ name, alias, from: resolveDir, isRuntime: isOurs });
    const isPinned = packages === 'absolute' && found.path !== '';
    return { path: isPinned ? pathToFileURL(found.path).href : alias + path.slice(name.length), external: true };
  }

  return {
    name: 'external-packages',
    setup: (bundler) => bundler.onResolve({ filter: /^[^.]/ }, (args) => place(bundler, args)),
  };
}

/** The real folder of the copy of a package that code in `from` gets. */
export function installedFolder(name: string, from: string): string | undefined {
  const manifest = packageLocations(name, from).find((path) => existsSync(path));
  return manifest && realpathSync(dirname(manifest));
}

function runtimeAlias(name: string, skillFolder: string): string {
  const theirs = installedFolder(name, skillFolder);
  const isShared = name === 'zod' || theirs === undefined || theirs === installedFolder(name, packageRoot());
  return isShared ? name : `skillhand-${name.replace('@', '').replace('/', '-')}`;
}

/** Keeps `import.meta` true to each source file, so that it finds its assets and packages from the bundle. */
function sourceLocations({ locate = (path) => path }: BundleOptions): Plugin {
  async function rewrite(path: string): Promise<{ contents: string } | undefined> {
    const source = await readFile(path, 'utf8');
    if (!source.includes('import.meta')) return undefined;
    const location = locate(path);
    const define = {
      'import.meta.url': JSON.stringify(pathToFileURL(location).href),
      'import.meta.filename': JSON.stringify(location),
      'import.meta.dirname': JSON.stringify(dirname(location)),
    };
    // On a syntax error the bundler reads the file itself, and reports the error with its place.
    return transform(source, { loader: 'ts', define, sourcefile: path, sourcemap: 'inline' }).then(
      ({ code }) => ({ contents: code }),
      () => undefined,
    );
  }

  return {
    name: 'source-locations',
    setup: (bundler) => bundler.onLoad({ filter: /\.m?[jt]s$/, namespace: 'file' }, ({ path }) => rewrite(path)),
  };
}

/** A skill.yaml with `http` or `sql` stands for a module, and so does an mcp.yaml. */
function declaredSkill(file: string): Plugin {
  const contents = (): string | undefined =>
    basename(file) === 'mcp.yaml' ? serverEntry(readServerFile(file).server) : declaredEntry(file);
  return {
    name: 'declared-skill',
    setup: (bundler) => bundler.onLoad({ filter: /(skill|mcp)\.yaml$/ }, () => ({ contents: contents() })),
  };
}
