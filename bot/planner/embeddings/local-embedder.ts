import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import pLimit from 'p-limit';
import type { Embedder } from './embedder.ts';
import type { EncoderReply } from './encoder-process.ts';

export interface LocalEmbedder extends Embedder {
  /** Ends the model's process for good. */
  close(): void;
}

export interface LocalOptions {
  model: string;
  folder: string;
  idleMs?: number;
}

const BATCH_TIMEOUT_MS = 120_000;

/** Runs the model in a child process that starts on demand, and ends after `idleMs` without work. */
export function localEmbedder({ model, folder, idleMs = 120_000 }: LocalOptions): LocalEmbedder {
  const oneAtATime = pLimit(1);
  let child: ChildProcess | undefined;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;
  let isLoaded = false;

  const stop = (): void => {
    clearTimeout(timer);
    child?.kill();
    child = undefined;
    isLoaded = false;
  };
  const stopAfter = (ms: number): NodeJS.Timeout | undefined => {
    clearTimeout(timer);
    timer = ms === Infinity ? undefined : setTimeout(stop, ms);
    return timer;
  };

  const embed = async (texts: string[]): Promise<Float32Array[]> => {
    if (closed) throw new Error('The embedding model has been closed.');
    isLoaded &&= child?.connected === true;
    if (!child?.connected) child = startProcess(folder);
    // This timer is also what keeps our own process alive until the answer comes.
    stopAfter(BATCH_TIMEOUT_MS);
    try {
      const vectors = await ask(child, texts);
      isLoaded = true;
      stopAfter(idleMs)?.unref();
      return vectors;
    } catch (error) {
      stop();
      throw error;
    }
  };

  return {
    model,
    isCold: () => !(isLoaded && child?.connected),
    async embed(texts) {
      // Each text queues by itself, so that routing never waits for more than one passage of a long document.
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(...(await oneAtATime(embed, [text])));
      return vectors;
    },
    close() {
      closed = true;
      stop();
    },
  };
}

function startProcess(folder: string): ChildProcess {
  const extension = extname(import.meta.url);
  const loader = (): string => pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  const child = fork(new URL(`./encoder-process${extension}`, import.meta.url), [folder], {
    execArgv: extension === '.ts' ? ['--import', loader()] : [],
    env: {},
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  child.unref();
  child.channel?.unref();
  return child;
}

async function ask(child: ChildProcess, texts: string[]): Promise<Float32Array[]> {
  const settled = new AbortController();
  const { signal } = settled;
  child.send(texts);
  const ended = once(child, 'exit', { signal }).then(([code, by]) => [{ error: `its process ended (${by ?? code})` }]);
  const [reply]: EncoderReply[] = await Promise.race([once(child, 'message', { signal }), ended]).finally(() =>
    settled.abort(),
  );
  if (reply && 'vectors' in reply) return reply.vectors;
  throw new Error(`The embedding model failed: ${reply?.error}`);
}
