import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { EMBEDDER_PING } from '../../../bot/homes/aws/own-functions.ts';
import { DEFAULT_MODEL, downloadModel } from '../../../bot/planner/embeddings/model-hub.ts';

const SERVE = `const bundle = import('./index.mjs');
process.on('message', async (event) => process.send(await (await bundle).handler(event)));`;

/** The folder with the real model, which the slow tests share. */
export async function modelFolder() {
  const folder = join(tmpdir(), `skillhand-model-${DEFAULT_MODEL.revision}`);
  await downloadModel(DEFAULT_MODEL, folder, process.env.HF_ENDPOINT || 'https://huggingface.co');
  return folder;
}

/** Runs the bundle from the embedder's build context in a process of its own, and sends it the timer's ping. */
export async function startEmbedder(context: string) {
  const cwd = join(context, 'embedder');
  symlinkSync(await modelFolder(), join(cwd, 'model'));
  const child = spawn(process.execPath, ['--eval', SERVE], { cwd, stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  const oneAtATime = pLimit(1);
  const handle = (event: object) =>
    oneAtATime(async () => {
      child.send(event);
      return (await once(child, 'message'))[0];
    });
  await handle(EMBEDDER_PING);
  return { handle, close: () => void child.kill() };
}
