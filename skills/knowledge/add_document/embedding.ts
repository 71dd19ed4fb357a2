import { type Call, type Done, type Pending, z } from 'skillhand/skill';
import { loadVersion, stamp } from '../_shared/documents.ts';
import { partsOf, savePart, vectorsOf } from '../_shared/vectors.ts';
import { type Addition, additionSchema } from './addition.ts';

const progressSchema = z.object({ message: z.string(), data: additionSchema, asked: z.string().optional() });

export function progressOf(handle: string): z.output<typeof progressSchema> {
  return progressSchema.parse(JSON.parse(handle));
}

/** Stores the vectors that came, and asks for the next that are missing. The document's words are searched meanwhile. */
export async function embedNext(
  { storage, embeddings }: Call,
  { message, data, asked }: z.output<typeof progressSchema>,
): Promise<Done<Addition> | Pending> {
  if (!embeddings) return { message: `${message} It is found by its words only, until there is an embedder.`, data };
  const document = await loadVersion(storage, data.key);
  // It may have been replaced or undone since.
  if (!document || 'kept' in document) return { message, data };

  if (asked && embeddings.vectors) await savePart(storage, asked, embeddings.vectors);
  const parts = partsOf(data.key, document, embeddings.model);
  const stored = new Set((await storage.list(vectorsOf(data.key))).map(({ key }) => key));
  const [next, ...later] = parts.filter(({ key }) => !stored.has(key));
  if (!next) {
    if (asked) await stamp(storage);
    return { message, data };
  }
  return {
    message: `Learning the meaning of "${data.title}": part ${parts.length - later.length} of ${parts.length}.`,
    handle: JSON.stringify({ message, data, asked: next.key }),
    retry_after_ms: 0,
    embed: next.pieces.map(({ text }) => text),
  };
}
