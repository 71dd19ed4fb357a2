import type { Chunks } from '../store/files/file-store.ts';

const STALL_MS = 60_000;

/** The time limit of a file on its way to or from Slack: it may take as long as it needs, so long as it moves. */
export interface Transfer {
  signal: AbortSignal;
  watch(chunks: Chunks): Chunks;
}

export async function transferring<Result>(work: (transfer: Transfer) => Promise<Result>): Promise<Result> {
  const ending = new AbortController();
  const stall = setTimeout(() => ending.abort(new Error(`No data moved for ${STALL_MS / 1000} s.`)), STALL_MS);
  async function* watch(chunks: Chunks): Chunks {
    for await (const chunk of chunks) {
      stall.refresh();
      yield chunk;
    }
  }
  try {
    return await work({ signal: ending.signal, watch });
  } finally {
    clearTimeout(stall);
    // This lets go of a body that was not read to its end.
    ending.abort();
  }
}
