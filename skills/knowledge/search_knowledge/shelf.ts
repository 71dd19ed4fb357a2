import type { Storage } from 'skillhand/skill';
import { currentEntries, inBatches, loadDocuments, readStamp, type StoredDocument } from '../_shared/documents.ts';
import { loadPart, type Part, type PartVectors, partsOf, VECTORS } from '../_shared/vectors.ts';
import { isChinese } from './terms.ts';
import { WordIndex } from './word-index.ts';

/** A change whose writer died before it could stamp the store is seen after this long. */
const TRUST_MS = 60_000;
/** About two full channels. Beyond that, those searched longest ago leave the process's memory. */
const WARM_PASSAGES = 80_000;

export interface Shelved extends StoredDocument {
  /** The number of its first passage in the shelf's word index. */
  first: number;
  /** How many of its passages have Chinese in them. */
  chinese: number;
  parts: (Part & { vectors?: PartVectors })[];
}

/** One channel's documents, kept in memory from call to call. */
export class Shelf {
  documents = new Map<string, Shelved>();
  words = new WordIndex();
  #model?: string;
  #stamp?: string;
  #listedAt = 0;

  /** Reads only what has changed. What is on the shelf afterwards is in `storage`, whatever was there before. */
  async refresh(storage: Storage, model = this.#model): Promise<void> {
    const stamp = await readStamp(storage);
    if (stamp && stamp === this.#stamp && model === this.#model && Date.now() < this.#listedAt + TRUST_MS) return;

    const entries = await currentEntries(storage);
    const fresh = await loadDocuments(
      storage,
      entries.filter(({ key }) => !this.documents.has(key)),
    );
    const listed = new Set(entries.map(({ key }) => key));
    const staying = [...this.documents].filter(([key]) => listed.has(key));
    if (staying.length < this.documents.size || model !== this.#model) {
      this.documents = new Map();
      this.words = new WordIndex();
      for (const [key, document] of staying)
        this.#shelve(key, document, model, model === this.#model ? document.parts : undefined);
    }
    this.#model = model;
    for (const document of fresh) this.#shelve(document.key, document, model);
    await this.#loadVectors(storage);
    this.#stamp = stamp;
    this.#listedAt = Date.now();
  }

  partsWithoutVectors(): Shelved['parts'] {
    return [...this.documents.values()].flatMap(({ parts }) => parts.filter(({ vectors }) => !vectors));
  }

  #shelve(key: string, document: StoredDocument, model: string | undefined, known?: Shelved['parts']): void {
    const parts = known ?? (model ? partsOf(key, document, model) : []);
    const chinese = document.passages.filter(({ text }) => isChinese(text)).length;
    this.documents.set(key, { ...document, first: this.words.lengths.length, chinese, parts });
    for (const { location, text } of document.passages) this.words.add(`${document.title}\n${location}\n${text}`);
  }

  async #loadVectors(storage: Storage): Promise<void> {
    const lacking = this.partsWithoutVectors();
    if (lacking.length === 0) return;
    const stored = new Set((await storage.list(VECTORS)).map(({ key }) => key));
    await inBatches(
      lacking.filter(({ key }) => stored.has(key)),
      async (part) => {
        part.vectors = await loadPart(storage, part);
      },
    );
  }
}

/** Those searched most recently come last. */
const warm = new Map<string, Shelf>();

export async function shelfOf(channel: string, storage: Storage, model: string | undefined): Promise<Shelf> {
  const shelf = warm.get(channel) ?? new Shelf();
  warm.delete(channel);
  await shelf.refresh(storage, model);

  let passages = shelf.words.lengths.length;
  for (const [other, { words }] of [...warm].reverse()) {
    passages += words.lengths.length + 1;
    if (passages > WARM_PASSAGES) warm.delete(other);
  }
  warm.set(channel, shelf);
  return shelf;
}
