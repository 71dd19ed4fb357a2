import { on } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream';
import { Busboy, type BusboyFileStream, type BusboyHeaders } from '@fastify/busboy';

export interface Part {
  field: string;
  /** Absent if the part is text. */
  filename?: string;
  /** Must be read to its end before the next part is asked for. */
  content: AsyncIterable<Uint8Array>;
}

/** The parts of a `multipart/form-data` request, as they arrive. */
export async function* partsOf(request: IncomingMessage): AsyncIterable<Part> {
  const parser = new Busboy({ headers: request.headers as BusboyHeaders, isPartAFile: () => true });
  const parts = on(parser, 'file', { close: ['finish'] });
  let current: BusboyFileStream | undefined;
  // The parser is not told of a client that goes away, and would wait for ever.
  finished(request, (error) => {
    if (!error) return;
    current?.destroy(error);
    parser.destroy(error);
  });
  parser.on('error', () => {}).on('file', (_, content: BusboyFileStream) => content.on('error', () => {}));
  request.pipe(parser);
  try {
    for await (const [field, content, filename] of parts) {
      current = content;
      yield { field, filename, content };
    }
  } finally {
    request.unpipe(parser).resume();
  }
}
