import { LRUCache } from 'lru-cache';
import type { Core } from '../../core.ts';
import { type RunFilter, searchRuns } from '../../record/run-index.ts';

const DAY_MS = 86_400_000;
export const DORMANT_DAYS = 90;
/** A skill's disuse counts only if the bot had requests in each of these spans, given in days ago. */
const SPANS = [
  [90, 60],
  [60, 30],
] as const;

/** Finds the skills that nobody uses, from the run index, so that a call has nothing to write. */
export class Dormancy {
  readonly #core: Pick<Core, 'state' | 'now'>;
  /** Until this time, a skill needs no second look. */
  readonly #awakeUntil = new LRUCache<string, number>({ max: 20_000 });

  constructor(core: Pick<Core, 'state' | 'now'>) {
    this.#core = core;
  }

  async isDormant(id: string): Promise<boolean> {
    const now = this.#core.now();
    if ((this.#awakeUntil.get(id) ?? 0) > now) return false;
    const isDormant = now - (await this.#activeAt(id)) > DORMANT_DAYS * DAY_MS && (await this.#wasBotInUse());
    if (!isDormant) this.#awakeUntil.set(id, now + DAY_MS / 24);
    return isDormant;
  }

  /** Its last use or, with none, when it was first looked at. Kept under `active`, as retention trims the index. */
  async #activeAt(id: string): Promise<number> {
    const { state, now } = this.#core;
    const known = await state.get<number>('active', id);
    if (known !== undefined && now() - known < DAY_MS) return known;
    const usedAt = await this.#latestRun({ skill: id });
    const activeAt = Math.max(known ?? usedAt ?? now(), usedAt ?? 0);
    if (activeAt !== known) await state.put('active', id, activeAt);
    return activeAt;
  }

  async #wasBotInUse(): Promise<boolean> {
    const ago = (days: number): string => new Date(this.#core.now() - days * DAY_MS).toISOString();
    const runs = await Promise.all(SPANS.map(([from, to]) => this.#latestRun({ since: ago(from), until: ago(to) })));
    return runs.every((at) => at !== undefined);
  }

  async #latestRun(filter: RunFilter): Promise<number | undefined> {
    for await (const { requested_at } of searchRuns(this.#core.state, filter, async (summary) => summary)) {
      return Date.parse(requested_at);
    }
    return undefined;
  }
}
