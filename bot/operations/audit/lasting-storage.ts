/**
 * What the keeper removes from skills' lasting storage. In every domain, contents that are kept only for an undo lie
 * under `v1/kept/RUN/`. Release 0.1.0 named them `v1/kept/CHANGE`, by an id that is in the step's output.
 */

import type { Run } from '../../engine/record/run.ts';
import { indexedRuns, isMarkedOpen } from '../../engine/record/run-index.ts';
import { isRecord } from '../../is-record.ts';
import type { StateStore } from '../../store/state/state-store.ts';

/** One channel's part of one domain's storage. */
export interface Shelf {
  domain: string;
  channel: string;
}

/** All domains' storage, with the means to list and delete but not to read. */
export interface LastingStorage {
  domains(): Promise<string[]>;
  channels(domain: string): Promise<string[]>;
  list(shelf: Shelf, prefix: string): Promise<{ key: string; modified: string }[]>;
  delete(shelf: Shelf, key: string): Promise<void>;
  /** Leaves nothing, not even the name of a folder. Returns how many objects there were. */
  clear(shelf: Shelf): Promise<number>;
}

/** Where some of what a run kept for its undo lies. */
export interface Kept extends Shelf {
  prefix: string;
}

interface Parts {
  storage: LastingStorage;
  state: StateStore;
  now(): number;
}

const KEPT = 'v1/kept/';
const KEPT_MS = 30 * 86_400_000;

export function keptBy({ id, request, steps }: Run): Kept[] {
  const channel = request.store ?? request.channel;
  const kept = [...steps.values()].flatMap(({ spec, claim, output }) => {
    if (spec.kind !== 'call' || claim?.effect !== 'reversible') return [];
    const domain = spec.skill.replace(/\..*/, '');
    const change = isRecord(output) && /^[0-9a-f]{64}$/.test(String(output.change)) ? [output.change] : [];
    return [`${id}/`, ...change].map((name) => ({ domain, channel, prefix: KEPT + name }));
  });
  return [...new Map(kept.map((it) => [`${it.domain}/${it.prefix}`, it])).values()];
}

/** Returns how many objects went. */
export async function freeKept(storage: LastingStorage, kept: Kept[]): Promise<number> {
  let count = 0;
  for (const shelf of kept) {
    for (const { key } of await storage.list(shelf, shelf.prefix)) {
      await storage.delete(shelf, key);
      count += 1;
    }
  }
  return count;
}

/** Frees what has been kept for 30 days. A run that is still open may yet roll back, and so keeps its own. */
export async function freeLapsed({ storage, state, now }: Parts): Promise<number> {
  let count = 0;
  for (const domain of await storage.domains()) {
    for (const channel of await storage.channels(domain)) {
      for (const { key, modified } of await storage.list({ domain, channel }, KEPT)) {
        const [run = ''] = key.slice(KEPT.length).split('/');
        if (Date.parse(modified) > now() - KEPT_MS || (await isMarkedOpen(state, run))) continue;
        await storage.delete({ domain, channel }, key);
        count += 1;
      }
    }
  }
  return count;
}

/** Returns how many objects went, over all domains. */
export async function clearChannel(storage: LastingStorage, channel: string): Promise<number> {
  const counts = await Promise.all((await storage.domains()).map((domain) => storage.clear({ domain, channel })));
  return counts.reduce((sum, count) => sum + count, 0);
}

/** A slash command can also be given between two people, and what the other stored there is not this one's to lose. */
export async function isInOwnMessages(state: StateStore, { request }: Run, user: string): Promise<boolean> {
  const { channel, via } = request;
  if (request.user !== user || !channel.startsWith('D') || request.ask.kind === 'undo') return false;
  if (via === 'message') return true;
  for await (const other of indexedRuns(state, { channel })) if (!other.erased && other.user !== user) return false;
  return true;
}
