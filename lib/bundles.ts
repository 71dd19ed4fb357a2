import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FileSystem } from 'aws-cdk-lib';
import type { BuildOptions } from 'esbuild';
import { build } from '../bot/catalog/compile/esbuild.ts';
import type { Skill } from '../bot/catalog/registry/registry.ts';
import type { ProcessSkill } from '../bot/catalog/registry/source.ts';
import { versionedId } from '../bot/engine/rights/consent.ts';
import { RELEASE_FILE, VECTORS_FILE } from '../bot/homes/aws/release.ts';
import { stageImage } from '../bot/homes/containers/stage-image.ts';
import type { Plan } from './plan.ts';
import { withLocation } from './with-location.ts';

const BOT_FUNCTIONS = ['ingress', 'worker', 'waker', 'keeper'] as const;
export type BotFunction = (typeof BOT_FUNCTIONS)[number];

/** The folders that become a stage's assets. */
export interface Bundles {
  functions: Record<BotFunction, string>;
  releaseFile: string;
  embedder?: string;
  images: Map<ProcessSkill, string>;
}

/** Lambda's own copy of the AWS SDK is of no fixed version and slower to load, so each bundle brings its own. */
export const BUNDLE_OPTIONS = {
  bundle: true,
  splitting: true,
  minify: true,
  keepNames: true,
  format: 'esm',
  platform: 'node',
  target: 'node24',
  mainFields: ['module', 'main'],
  outExtension: { '.js': '.mjs' },
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  logLevel: 'error',
} satisfies BuildOptions;

const ONNX_RUNTIME = ['ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'];

export async function writeBundles(plan: Plan, outDir: string): Promise<Bundles> {
  const images: Bundles['images'] = new Map();
  for (const skill of plan.skills) images.set(skill, (await stageImage(skill, join(outDir, 'skills'))).directory);

  const release = JSON.stringify({ ...plan.release, skills: withDigests(plan.release.skills, images) });
  const functions = {} as Bundles['functions'];
  for (const name of BOT_FUNCTIONS) {
    functions[name] = await bundleFunction(name, outDir);
    await writeFile(join(functions[name], RELEASE_FILE), release);
  }
  await writeFile(join(functions.worker, VECTORS_FILE), JSON.stringify(plan.vectors));

  const embedder = plan.release.embeddingModel && (await stageEmbedder(outDir));
  return { functions, releaseFile: join(functions.ingress, RELEASE_FILE), embedder, images };
}

/** Breakers and health are kept by digest. This one follows the manifest and the image, and is alike on any machine. */
function withDigests(skills: Skill[], images: Bundles['images']): Skill[] {
  const folders = new Map([...images].map(([{ manifest }, folder]) => [versionedId(manifest), folder]));
  return skills.map((skill) =>
    withLocation(skill, ({ manifest }) => {
      const folder = folders.get(versionedId(manifest));
      return folder ? { digest: FileSystem.fingerprint(folder, { extraHash: JSON.stringify(manifest) }) } : {};
    }),
  );
}

export async function bundleFunction(name: BotFunction | 'embedder', outDir: string): Promise<string> {
  // This file is TypeScript in a checkout and JavaScript in an installed package, and so is the entry point.
  const entry = fileURLToPath(
    new URL(`../bot/homes/aws/functions/${name}${extname(import.meta.url)}`, import.meta.url),
  );
  const outdir = join(outDir, name);
  await build({ ...BUNDLE_OPTIONS, entryPoints: { index: entry }, absWorkingDir: dirname(entry), outdir });
  return outdir;
}

/** The build context of the embedder's image. The model is fetched when that is built, and never by synth. */
export async function stageEmbedder(outDir: string): Promise<string> {
  const context = join(outDir, 'embedder-image');
  await mkdir(context, { recursive: true });
  const bundle = await bundleFunction('embedder', context);
  const onnxFolder = dirname(createRequire(import.meta.url).resolve('onnxruntime-web'));
  for (const file of ONNX_RUNTIME) await copyFile(join(onnxFolder, file), join(bundle, file));
  await writeFile(join(context, 'Dockerfile'), EMBEDDER_DOCKERFILE);
  return context;
}

const EMBEDDER_DOCKERFILE = `ARG BASE=public.ecr.aws/lambda/nodejs:24
FROM $BASE
ARG HF_ENDPOINT=https://huggingface.co
WORKDIR /var/task
COPY embedder/ ./
RUN node -e "import('./index.mjs').then((it) => it.fetchModel(process.env.HF_ENDPOINT))" && chmod -R a+rX .
USER 65534
CMD ["index.handler"]
`;
