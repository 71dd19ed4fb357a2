import { availableParallelism } from 'node:os';
import { messageOf } from '../../errors.ts';
import { openEncoder } from './encoder/encoder.ts';

/** The child process of `localEmbedder`. It is sent a list of texts, and answers before it is sent the next. */
export type EncoderReply = { vectors: Float32Array[] } | { error: string };

/** Half the cores stay free for the bot and its skills. */
const threads = Math.min(4, Math.ceil(availableParallelism() / 2));
let encoder: ReturnType<typeof openEncoder> | undefined;

async function answer(texts: string[]): Promise<EncoderReply> {
  try {
    encoder ??= openEncoder(process.argv[2] as string, threads);
    const vectors: Float32Array[] = [];
    for (const text of texts) vectors.push(await (await encoder).encode(text));
    return { vectors };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

process.on('message', async (texts: string[]) => process.send?.(await answer(texts)));
process.on('disconnect', () => process.exit());
