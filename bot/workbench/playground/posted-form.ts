import { rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { FakeSlack, Upload } from '../fake-slack/index.ts';
import { partsOf } from '../fake-slack/multipart.ts';

const MAX_MB = 200;
const MAX_TEXT_BYTES = 4 * 2 ** 20;
const MAX_PARTS = 200;

export interface PostedForm {
  texts(field: string): string[];
  uploads(field: string): Upload[];
}

export class TooLargeError extends Error {
  override readonly name = 'TooLargeError';
}

/** Reads what the page posted. Its files are on disk, and last until `use` is done. */
export async function withForm<Result>(
  request: IncomingMessage,
  { files }: FakeSlack,
  use: (form: PostedForm) => Promise<Result>,
): Promise<Result> {
  const texts: { field: string; value: string }[] = [];
  const uploads: { field: string; name: string; content: { path: string } }[] = [];
  let textRoom = MAX_TEXT_BYTES;
  let count = 0;
  try {
    for await (const { field, filename: name, content } of partsOf(request)) {
      if (++count > MAX_PARTS) throw new TooLargeError(`The playground takes up to ${MAX_PARTS} files at a time.`);
      if (name) {
        const path = files.scratchPath();
        uploads.push({ field, name, content: { path } });
        await writeFile(path, upTo(MAX_MB * 2 ** 20, content, `${name} is larger than the limit of ${MAX_MB} MB.`));
      } else {
        const value = await text(upTo(textRoom, content, 'That is too much text. Attach it as a file.'));
        textRoom -= Buffer.byteLength(value);
        texts.push({ field, value });
      }
    }
    return await use({
      texts: (field) => texts.filter((part) => part.field === field).map(({ value }) => value),
      uploads: (field) => uploads.filter((part) => part.field === field),
    });
  } finally {
    await Promise.all(uploads.map(({ content }) => rm(content.path, { force: true })));
  }
}

async function* upTo(maxBytes: number, chunks: AsyncIterable<Uint8Array>, refusal: string): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new TooLargeError(refusal);
    yield chunk;
  }
}
