/** The thread of `localEmbedder`. It answers each text with its vector, in order, and ends at the first error. */
import { parentPort, workerData } from 'node:worker_threads';
import { openEncoder } from './encoder/encoder.ts';

const encode = openEncoder(workerData);
parentPort?.on('message', (text: string) => parentPort?.postMessage(encode(text)));
