import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dot, type Embedder, vectorFromBytes, vectorKey, vectorToBytes } from './embedder.ts';

/** Keeps each catalog vector in a file of its own, so that processes can share the folder without a lock. */
export function withDiskCache(embedder: Embedder, cacheDir: string): Embedder {
  const folder = join(cacheDir, 'vectors-v1');
  const pathOf = (text: string): string => join(folder, vectorKey(embedder.model, text));

  const load = async (text: string): Promise<Float32Array | undefined> => {
    try {
      const vector = vectorFromBytes(await readFile(pathOf(text)));
      return Math.abs(dot(vector, vector) - 1) < 1e-4 ? vector : undefined;
    } catch {
      return undefined;
    }
  };

  const save = async (text: string, vector: Float32Array): Promise<void> => {
    const draft = `${pathOf(text)}.${randomUUID()}`;
    await mkdir(folder, { recursive: true });
    await writeFile(draft, vectorToBytes(vector));
    await rename(draft, pathOf(text));
  };

  return {
    ...embedder,
    async embed(texts, purpose) {
      if (purpose === 'request') return embedder.embed(texts, purpose);
      const cached = await Promise.all(texts.map(load));
      const missing = texts.filter((_, index) => !cached[index]);
      const fresh = missing.length > 0 ? await embedder.embed(missing, purpose) : [];
      // A full or read-only disk costs time at the next start, and nothing now.
      await Promise.allSettled(fresh.map((vector, index) => save(missing[index] as string, vector)));
      return cached.map((vector) => vector ?? (fresh.shift() as Float32Array));
    },
  };
}
