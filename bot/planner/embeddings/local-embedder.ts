import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../errors.ts';
import type { Embedder } from './embedder.ts';

export interface LocalEmbedder extends Embedder {
  /** Ends the model's thread for good. */
  close(): void;
}

interface Waiter {
  resolve(vector: Float32Array): void;
  reject(error: Error): void;
}

/** Runs the model in a thread, which starts with the first text, and again with the next after a failure. */
export function localEmbedder({ model, folder }: { model: string; folder: string }): LocalEmbedder {
  const waiters: Waiter[] = [];
  let thread: Worker | undefined;
  let closed = false;
  let isLoaded = false;

  const start = (): Worker => {
    const started = startThread(folder);
    let cause = 'it was closed';
    started.on('message', (vector: Float32Array) => {
      isLoaded = true;
      waiters.shift()?.resolve(vector);
      if (waiters.length === 0) started.unref();
    });
    started.on('error', (error) => {
      cause = messageOf(error);
    });
    return started.on('exit', () => {
      thread = undefined;
      isLoaded = false;
      for (const { reject } of waiters.splice(0)) reject(new Error(`The embedding model failed: ${cause}`));
    });
  };

  const embed = (text: string): Promise<Float32Array> =>
    new Promise((resolve, reject) => {
      if (closed) throw new Error('The embedding model has been closed.');
      thread ??= start();
      thread.ref();
      thread.postMessage(text);
      waiters.push({ resolve, reject });
    });

  return {
    model,
    isCold: () => !isLoaded,
    async embed(texts) {
      // Each text queues by itself, so that routing never waits for more than one passage of a long document.
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(await embed(text));
      return vectors;
    },
    close() {
      closed = true;
      void thread?.terminate();
    },
  };
}

function startThread(folder: string): Worker {
  const extension = extname(import.meta.url);
  const entry = new URL(`./encoder-thread${extension}`, import.meta.url);
  const options = { workerData: folder, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 2 } };
  if (extension !== '.ts') return new Worker(entry, options);
  // In a checkout. Node 20 gives a thread none of the process's loaders.
  const modules = [createRequire(import.meta.url).resolve('tsx/cjs'), fileURLToPath(entry)];
  return new Worker(`for (const path of ${JSON.stringify(modules)}) require(path);`, { ...options, eval: true });
}
