import { type Call, type Pending, z } from 'skillhand/skill';
import { stamp, storesOf } from '../_shared/documents.ts';
import { PART_PIECES, savePart } from '../_shared/vectors.ts';
import { meaningOf, textsFor } from './meaning.ts';
import { type Hit, rank } from './rank.ts';
import { type Shelf, shelfOf } from './shelf.ts';

/** How long one search goes on giving meaning to documents that were stored without it, or under another model. */
const CATCH_UP_MS = 10_000;

const progressSchema = z.object({
  until: z.number(),
  /** The parts whose vectors were asked for. Without any, it was the query's. */
  asked: z.array(z.object({ key: z.string(), pieces: z.int() })),
});

export interface Findings {
  hits: Hit[];
  documents: number;
  /** How many of them were searched by their words alone. */
  lexical: number;
}

/** Pending while it waits for vectors: first any that the channel's own documents lack, then the query's. */
export async function search(
  input: { query: string; threshold: number },
  handle: string | undefined,
  call: Call,
): Promise<Findings | Pending> {
  const { embeddings } = call;
  const { until, asked } = handle
    ? progressSchema.parse(JSON.parse(handle))
    : { until: Date.now() + CATCH_UP_MS, asked: [] };
  if (embeddings?.vectors && asked.length > 0) await saveParts(call, asked, embeddings.vectors);

  const shelves = await Promise.all(
    storesOf(call).map(async ({ storage, channel }) => ({
      channel,
      shelf: await shelfOf(channel ?? call.context.channel, storage, embeddings?.model),
    })),
  );
  const documents = shelves.flatMap(({ shelf }) => [...shelf.documents.values()]);
  const meaning =
    embeddings?.vectors && asked.length === 0 ? meaningOf(embeddings.vectors, embeddings.model) : undefined;
  if (embeddings && !meaning && documents.length > 0) {
    const parts = Date.now() < until ? nextParts(shelves[0]?.shelf) : [];
    return {
      message: parts.length > 0 ? 'Learning the meaning of earlier documents.' : 'Searching.',
      handle: JSON.stringify({ until, asked: parts.map(({ key, pieces }) => ({ key, pieces: pieces.length })) }),
      retry_after_ms: 0,
      embed:
        parts.length > 0
          ? parts.flatMap(({ pieces }) => pieces.map(({ text }) => text))
          : textsFor(input.query, embeddings.model),
    };
  }
  const lexical = documents.filter(({ parts }) => !meaning || parts.some(({ vectors }) => !vectors)).length;
  return { hits: rank(shelves, input, meaning), documents: documents.length, lexical };
}

/** As many parts without vectors as make one batch. */
function nextParts(shelf: Shelf | undefined): ReturnType<Shelf['partsWithoutVectors']> {
  let room = PART_PIECES;
  return (shelf?.partsWithoutVectors() ?? []).filter(({ pieces }) => {
    room -= pieces.length;
    return room >= 0;
  });
}

async function saveParts(
  { storage }: Call,
  asked: z.output<typeof progressSchema>['asked'],
  vectors: Float32Array[],
): Promise<void> {
  const left = [...vectors];
  for (const { key, pieces } of asked) await savePart(storage, key, left.splice(0, pieces));
  await stamp(storage);
}
