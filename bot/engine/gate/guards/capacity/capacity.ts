import { randomUUID } from 'node:crypto';
import type { Skill } from '../../../../catalog/registry/registry.ts';
import { say } from '../../../../language/line.ts';
import { retrying } from '../../../../retrying.ts';
import type { Core } from '../../../core.ts';
import { versionedId } from '../../../rights/consent.ts';
import {
  type Busy,
  FREE_PERMIT,
  type GateCall,
  HOLD_GRACE_MS,
  type Permit,
  type Refusal,
  refused,
} from '../../guard.ts';
import { type Bounds, callNext, isWaiting, join, retryMs, type Ticket, unhold, waitersOf } from './line.ts';

export interface CapacityParts extends Pick<Core, 'state' | 'config' | 'catalog' | 'now'> {
  /** Set where this one process makes every call: the most processes that it starts for one skill. */
  poolSize?: number;
  /** Tells a waiting step that its turn has come. False if it no longer wants it. */
  call(waiter: Pick<Ticket, 'run' | 'step'>): Promise<boolean>;
}

interface Limit extends Bounds {
  name: string;
  /** A declared limit is kept in the state table under `slots`. A pool lives and dies with this process. */
  isDeclared: boolean;
}

const AFTER_FAULT = { retries: 5, firstMs: 10, factor: 3 };

/** Keeps each skill and named resource within its concurrency limit. Waiting runs are parked, and hold no worker. */
export class Capacity {
  readonly #parts: CapacityParts;
  readonly #process = randomUUID().slice(0, 8);
  readonly #poolLines = new Map<string, Ticket[]>();

  constructor(parts: CapacityParts) {
    this.#parts = parts;
  }

  async guard(skill: Skill, call: GateCall): Promise<Permit | Refusal | Busy> {
    const limit = call.op === 'run' || call.op === 'undo' ? this.#limitOf(skill) : undefined;
    if (!limit) return FREE_PERMIT;

    const { id, concurrency, timeout_ms } = skill.manifest;
    const most = concurrency ?? (skill.source.kind === 'process' ? this.#parts.poolSize : undefined);
    const { run, step, user } = call;
    const now = this.#parts.now();
    const hold = { id: randomUUID().slice(0, 8), process: this.#process };
    const until = now + timeout_ms + HOLD_GRACE_MS;
    const wanted = {
      run,
      step,
      user,
      skill: id,
      most,
      hold,
      since: now,
      until,
      uncounted: call.isScheduled || undefined,
    };
    // A rollback must not fail for being late.
    const bounds = call.op === 'undo' ? { ...limit, queue: Infinity } : limit;
    const isMine = (ticket: Ticket): boolean => ticket.hold?.id === hold.id;
    const line = await this.#change(limit, (it) => (it.some(isMine) ? it : join(it, wanted, bounds, now)));

    if (line.some(isMine)) {
      return { kind: 'permit', release: (invocation) => this.#release(limit, isMine, invocation !== undefined) };
    }
    const waiting = line.find((ticket) => isWaiting(ticket, call));
    if (!waiting) return refused(503, say('gate.overloaded', { skill: id }));
    const message = say('gate.queued', { skill: id, place: waitersOf(line).indexOf(waiting) + 1 });
    return { kind: 'busy', message, retryAfterMs: retryMs(line, waiting, limit, now) };
  }

  #limitOf({ manifest, source }: Skill): Limit | undefined {
    const { config, catalog, poolSize } = this.#parts;
    const { resources, limits } = config();
    const { id, resource, concurrency } = manifest;
    const declared = { queue: limits.queue, isDeclared: true };
    if (resource) {
      const sharers = catalog().registry.skills.filter((skill) => skill.manifest.resource === resource);
      const slots = resources[resource] ?? Math.min(...sharers.map((skill) => skill.manifest.concurrency ?? Infinity));
      if (Number.isFinite(slots)) return { ...declared, name: `resource#${resource}`, slots };
    }
    if (concurrency) return { ...declared, name: `skill#${id}`, slots: concurrency };
    if (source.kind !== 'process' || !poolSize) return undefined;
    return { name: versionedId(manifest), slots: poolSize, queue: limits.queue, isDeclared: false };
  }

  async #release(limit: Limit, isMine: (ticket: Ticket) => boolean, wasUsed: boolean): Promise<void> {
    if (wasUsed) return this.#passOn(limit, isMine);
    const now = this.#parts.now();
    await this.#change(limit, (line) => line.map((ticket) => (isMine(ticket) ? unhold(ticket, now) : ticket)));
  }

  /** Drops these tickets and calls whoever is next, until the slots have gone to steps that still want them. */
  async #passOn(limit: Limit, isDone: (ticket: Ticket) => boolean): Promise<void> {
    // A try that seemed to fail may have marked some, whom the next one then passes over.
    const marked: Ticket[] = [];
    const line = await this.#change(limit, (current) => {
      const rest = current.filter((ticket) => !isDone(ticket));
      const next = callNext(rest, limit, this.#parts.now());
      marked.push(...next.called);
      return next.line;
    });
    const called = line.filter((ticket) => ticket.called && marked.some((it) => isWaiting(ticket, it)));
    const answers = await Promise.all(called.map((ticket) => patiently(() => this.#parts.call(ticket))));
    const gone = called.filter((_, index) => !answers[index]);
    if (gone.length > 0) await this.#passOn(limit, (ticket) => gone.some((it) => isWaiting(ticket, it)));
  }

  /** `change` must bear being applied again, to a line that it has already changed. */
  async #change({ name, isDeclared }: Limit, change: (line: Ticket[]) => Ticket[]): Promise<Ticket[]> {
    const { state, now, poolSize } = this.#parts;
    const isLive = ({ until, hold }: Ticket): boolean =>
      until > now() && !(poolSize && hold && hold.process !== this.#process);
    const changeLive = (line: Ticket[] = []): Ticket[] | undefined => {
      const next = change(line.filter(isLive));
      return next.length > 0 ? next : undefined;
    };
    if (isDeclared) return (await patiently(() => state.update('slots', name, changeLive))) ?? [];

    const line = changeLive(this.#poolLines.get(name)) ?? [];
    this.#poolLines.set(name, line);
    return line;
  }
}

/** A slot that is taken unawares, or not passed on, stalls its queue until it lapses. So a short fault is ridden out. */
function patiently<Value>(attempt: () => Promise<Value>): Promise<Value> {
  return retrying(attempt, AFTER_FAULT);
}
