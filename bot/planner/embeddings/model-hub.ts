import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** A model on the Hugging Face hub, pinned to the byte. */
export interface HubModel {
  repository: string;
  revision: string;
  /** The SHA-256 of each file, by name. */
  files: Record<string, string>;
}

/** Apache-2.0, 220 MB. docs/routing.md says why this one. */
export const DEFAULT_MODEL: HubModel = {
  repository: 'ibm-granite/granite-embedding-97m-multilingual-r2',
  revision: 'd0638e6c9b1f30388df3fd3187951b547c422883',
  files: {
    'config.json': 'de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc',
    'tokenizer_config.json': '6ed69389e30a8ecabfce2f9ebcdf0c908b34056f24d994340f2f216521c057d5',
    'tokenizer.json': '4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f',
    'model.safetensors': 'f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be',
  },
};

const STALL_MS = 30_000;
const DRAFT = '.part';

export function hasModel(model: HubModel, folder: string): boolean {
  return Object.keys(model.files).every((name) => existsSync(join(folder, name)));
}

/**
 * Fetches the files that `folder` lacks. A file takes its name only once it is whole and its hash is right.
 * `@huggingface/hub` would save only the URL: it checks no hash, never times out, and gives all processes one draft.
 */
export async function downloadModel(model: HubModel, folder: string, hub: string, signal?: AbortSignal): Promise<void> {
  await mkdir(folder, { recursive: true });
  await removeAbandonedDrafts(folder);
  for (const [name, sha256] of Object.entries(model.files)) {
    const path = join(folder, name);
    if (existsSync(path)) continue;
    const url = `${hub.replace(/\/$/, '')}/${model.repository}/resolve/${model.revision}/${name}`;
    const draft = `${path}.${randomUUID()}${DRAFT}`;
    try {
      if ((await fetchInto(draft, url, signal)) !== sha256) throw new Error(`${url} is not the expected file`);
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
  }
}

/** Returns the SHA-256 of what it wrote. */
async function fetchInto(path: string, url: string, signal?: AbortSignal): Promise<string> {
  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(new Error(`${url} stopped answering`)), STALL_MS);
  try {
    const response = await fetch(url, { signal: AbortSignal.any([stalled.signal, signal ?? stalled.signal]) });
    if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}`);
    const hash = createHash('sha256');
    async function* observe(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      for await (const chunk of chunks) {
        watchdog.refresh();
        hash.update(chunk);
        yield chunk;
      }
    }
    await pipeline(response.body, observe, createWriteStream(path));
    return hash.digest('hex');
  } finally {
    clearTimeout(watchdog);
  }
}

/** A killed process leaves its draft behind. One that still grows belongs to another process. */
async function removeAbandonedDrafts(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((entry) => entry.endsWith(DRAFT))) {
    const path = join(folder, name);
    const draft = await stat(path).catch(() => undefined);
    if (draft && Date.now() - draft.mtimeMs > 2 * STALL_MS) await rm(path, { force: true });
  }
}
