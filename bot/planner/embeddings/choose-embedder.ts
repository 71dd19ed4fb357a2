import { homedir } from 'node:os';
import { join } from 'node:path';
import OpenAI from 'openai';
import { isInstalled } from '../../catalog/compile/packages.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import { withDiskCache } from './disk-cache.ts';
import type { Embedder } from './embedder.ts';
import { endpointEmbedder } from './endpoint-embedder.ts';
import { localEmbedder } from './local-embedder.ts';
import { DEFAULT_MODEL, downloadModel, hasModel } from './model-hub.ts';

export interface EmbeddingOptions {
  env: NodeJS.ProcessEnv;
  /** Holds the model and skill vectors. Default: `SKILLHAND_CACHE_DIR`, or `skillhand` in the user's cache folder. */
  cacheDir?: string;
  /** What to do if the local model is missing. In the `background`, routing is lexical until it has arrived. */
  download: 'wait' | 'background' | 'never';
  /** Told when a download starts, fails or would be of no use. */
  notify?: (message: string) => void;
}

export interface EmbeddingStatus {
  state: 'off' | 'endpoint' | 'local' | 'downloading' | 'missing';
  /** For people: how requests are routed, and what to do about it. */
  message: string;
}

export interface Embeddings {
  /** Absent when routing is lexical for as long as this process lives. */
  embedder?: Embedder;
  status(): EmbeddingStatus;
  /** Ends a download and the model's thread. */
  close(): void;
}

export const LOCAL_NAME = `${DEFAULT_MODEL.repository}@${DEFAULT_MODEL.revision.slice(0, 7)}`;

/** What runs the local model. They are optional peers, being larger than all the rest of Skillhand. */
export const RUNTIME_PACKAGES = ['onnxruntime-web', 'protobufjs'];
export const NO_RUNTIME = "The embedding model's runtime is not installed. Run `npx skillhand install --embeddings`";

export function hasRuntime(): boolean {
  return RUNTIME_PACKAGES.every((name) => isInstalled(name, packageRoot()));
}

/** Reads `SKILLHAND_EMBEDDINGS`: `local` (the default), `endpoint` or `off`. */
export async function chooseEmbedder(options: EmbeddingOptions): Promise<Embeddings> {
  const { env } = options;
  const userCache = env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const cacheDir = options.cacheDir ?? (env.SKILLHAND_CACHE_DIR || join(userCache, 'skillhand'));
  const choice = env.SKILLHAND_EMBEDDINGS || 'local';
  if (choice === 'off') return fixed({ state: 'off', message: 'Routing is lexical: SKILLHAND_EMBEDDINGS is off.' });
  if (choice === 'endpoint') return fromEndpoint(env, cacheDir);
  if (choice !== 'local')
    throw new UsageError(`SKILLHAND_EMBEDDINGS is "${choice}". Set it to local, endpoint or off.`);
  if (hasRuntime()) return fromLocalModel(options, cacheDir);
  const message = `Routing is lexical. ${NO_RUNTIME}, or set SKILLHAND_EMBEDDINGS=off.`;
  if (options.download !== 'never') options.notify?.(message);
  return fixed({ state: 'missing', message });
}

function fixed(status: EmbeddingStatus, embedder?: Embedder): Embeddings {
  return { embedder, status: () => status, close() {} };
}

function fromEndpoint(env: NodeJS.ProcessEnv, cacheDir: string): Embeddings {
  const ownUrl = env.SKILLHAND_EMBEDDINGS_URL;
  const url = ownUrl || env.OPENAI_BASE_URL;
  // The planner's key goes only to the planner's server.
  const key = env.SKILLHAND_EMBEDDINGS_KEY || (ownUrl ? undefined : env.OPENAI_API_KEY);
  if (!url && !key) {
    throw new UsageError('SKILLHAND_EMBEDDINGS is endpoint. Set OPENAI_API_KEY or SKILLHAND_EMBEDDINGS_URL too.');
  }
  if (url && !(/^https?:/.test(url) && URL.canParse(url))) {
    const name = ownUrl ? 'SKILLHAND_EMBEDDINGS_URL' : 'OPENAI_BASE_URL';
    throw new UsageError(`${name} is not a URL. Write it like http://127.0.0.1:11434/v1.`);
  }
  const client = new OpenAI({ baseURL: url || 'https://api.openai.com/v1', apiKey: key || 'none', timeout: 30_000 });
  const embedder = endpointEmbedder(client, env.SKILLHAND_EMBEDDINGS_MODEL || 'text-embedding-3-small');
  return fixed({ state: 'endpoint', message: `Routing uses ${embedder.model}.` }, withDiskCache(embedder, cacheDir));
}

async function fromLocalModel({ env, download, notify }: EmbeddingOptions, cacheDir: string): Promise<Embeddings> {
  const folder = env.SKILLHAND_EMBEDDINGS_DIR || join(cacheDir, 'models', LOCAL_NAME);
  const ready: EmbeddingStatus = { state: 'local', message: `Routing uses ${LOCAL_NAME}, from ${folder}.` };
  const missing = (cause: string): EmbeddingStatus => ({
    state: 'missing',
    message: `Routing is lexical: ${cause}. \`skillhand route\` and \`skillhand eval\` fetch the model when they can.`,
  });
  const closing = new AbortController();
  let status = hasModel(DEFAULT_MODEL, folder) ? ready : missing(`the embedding model is not in ${folder}`);

  const fetchModel = async (): Promise<void> => {
    status = { state: 'downloading', message: `Downloading ${LOCAL_NAME} (220 MB, once) to ${folder}.` };
    notify?.(status.message);
    try {
      await downloadModel(DEFAULT_MODEL, folder, env.HF_ENDPOINT || 'https://huggingface.co', closing.signal);
      status = ready;
    } catch (error) {
      status = missing(`the embedding model could not be downloaded (${messageOf((error as Error).cause ?? error)})`);
      if (!closing.signal.aborted) notify?.(status.message);
    }
  };
  if (status !== ready && download === 'wait') await fetchModel();
  if (status !== ready && download === 'background') void fetchModel();
  if (status.state === 'missing') return fixed(status);

  const local = localEmbedder({ model: LOCAL_NAME, folder });
  const onceReady: Embedder = {
    model: local.model,
    isCold: local.isCold,
    embed: (texts, purpose) =>
      status === ready ? local.embed(texts, purpose) : Promise.reject(new Error(status.message)),
  };
  return {
    embedder: withDiskCache(onceReady, cacheDir),
    status: () => status,
    close() {
      closing.abort();
      local.close();
    },
  };
}
