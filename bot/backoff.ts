export interface Backoff {
  firstMs: number;
  mostMs?: number;
  factor?: number;
}

/** How long to wait before trying again, after `earlier` waits in a row. */
export function backoffMs({ firstMs, mostMs = Infinity, factor = 2 }: Backoff, earlier: number): number {
  return Math.round(Math.min(firstMs * factor ** earlier, mostMs));
}
