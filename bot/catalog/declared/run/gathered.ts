import { MAX_RESULT_BYTES } from './answer.ts';
import type { Signs } from './page-signs.ts';

export type ListPage = Signs & { items: unknown[] };

/** The items of the pages that have been read, and what those said of the rest. */
export class Gathered {
  readonly items: unknown[] = [];
  pages = 0;
  total?: number;
  /** Whether there are more items, if the server has said. */
  goesOn?: boolean;
  readonly #seen = new Set<string>();
  readonly #maxItems: number;
  #bytes: number;

  /** `envelope` is what surrounds the list in the result. */
  constructor(maxItems: number, envelope: unknown) {
    this.#maxItems = maxItems;
    this.#bytes = sizeOf(envelope);
  }

  /** Takes in a page, unless it was read before. Returns why not all of it is now in `items`. */
  add({ items, more, total }: ListPage): 'repeat' | 'limit' | 'size' | undefined {
    const content = JSON.stringify(items);
    const isRepeat = items.length > 0 && this.#seen.has(content);
    const fresh = isRepeat ? [] : items;
    this.#seen.add(content);
    this.pages++;
    this.total = total ?? this.total;
    this.goesOn = more ?? (this.total === undefined ? undefined : this.total > this.items.length + fresh.length);
    for (const item of fresh) {
      this.#bytes += sizeOf(item) + 1;
      if (this.items.length >= this.#maxItems) return 'limit';
      if (this.#bytes > MAX_RESULT_BYTES) return 'size';
      this.items.push(item);
    }
    if (this.goesOn && this.items.length >= this.#maxItems) return 'limit';
    return isRepeat ? 'repeat' : undefined;
  }
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
