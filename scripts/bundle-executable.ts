/** Node takes longer to find and read a thousand modules than most commands take to do their work. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { extname, join, relative, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { packageNameOf } from '../bot/catalog/compile/packages.ts';
import { packageRoot } from '../bot/package-root.ts';

/** What a command loads to open the bot. Any other package is loaded from node_modules, if it comes to be used. */
const COMMANDS_NEED = `@aws-sdk/client-dynamodb @aws-sdk/client-lambda ajv ajv-formats commander croner fflate
  intl-messageformat liquidjs lossless-json lru-cache openai p-limit pino porter2 safe-stable-stringify semver yaml zod`;

/** What listens to the network loads every package from node_modules, so that `npm audit fix` reaches them. */
const ENTRY = `#!/usr/bin/env node
await import(['serve', 'dev'].includes(process.argv[2]) ? './server/skillhand.js' : './command/skillhand.js');
`;

/** Replaces the compiled executable with one that starts a bundle of it. */
export async function bundleExecutable(bin: string): Promise<void> {
  const entry = join(bin, 'skillhand.js');
  await bundle(entry, join(bin, 'server'), []);
  const inputs = await bundle(entry, join(bin, 'command'));
  const folders = inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  writeFileSync(join(bin, 'command', 'LICENSES'), [...new Set(folders)].sort().map(licenceOf).join('\n\n'));
  writeFileSync(entry, ENTRY);
}

/** It is split where the code imports on use. Returns the files that went in. */
export async function bundle(entry: string, outdir: string, packages = COMMANDS_NEED.split(/\s+/)): Promise<string[]> {
  const root = join(entry, '../..');
  const isOwn = (path: string): boolean => !/^\.\.|node_modules/.test(relative(root, path));
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // Only a package's ES modules can be cut down to what is used.
    mainFields: ['module', 'main'],
    nodePaths: [join(packageRoot(), 'node_modules')],
    // Names are kept, so that a stack trace can still be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
    plugins: [ownCode(outdir, packages, isOwn)],
  });
  return Object.keys(metafile.inputs).map((path) => resolve(root, path));
}

/** Leaves other packages out, and keeps `import.meta.url` true to each of our files, which finds others by it. */
function ownCode(outdir: string, packages: string[], isOwn: (path: string) => boolean): Plugin {
  return {
    name: 'own-code',
    setup(bundler) {
      bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
        isOwn(importer) && !packages.includes(packageNameOf(path)) ? { external: true } : undefined,
      );
      bundler.onLoad({ filter: /[\\/]bot[\\/].*\.[jt]s$/ }, ({ path }) => {
        if (!isOwn(path)) return undefined;
        const url = `new URL(${JSON.stringify(relative(outdir, path))}, import.meta.url).href`;
        const contents = readFileSync(path, 'utf8').replace(/(?<!['"])import\.meta\.url/g, url);
        return { contents, loader: extname(path) === '.ts' ? 'ts' : 'js' };
      });
    },
  };
}

function licenceOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
    '\n\n',
  );
}
