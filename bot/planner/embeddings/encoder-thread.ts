/** The thread of `localEmbedder`. It answers each text with its vector, in order, and ends at the first error. */
import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openEncoder } from './encoder/encoder.ts';

async function serve(port: MessagePort): Promise<void> {
  // Half the cores stay free for the bot and its skills.
  const encode = await openEncoder(workerData, Math.min(4, Math.ceil(availableParallelism() / 2)));
  for await (const [text] of on(port, 'message')) port.postMessage(await encode(text));
}

void serve(parentPort as MessagePort);
