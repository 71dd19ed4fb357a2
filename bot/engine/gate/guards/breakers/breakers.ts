/**
 * One breaker for each build of each skill version, in the state table under `breaker`. A healthy skill has no item.
 *
 *   closed ─ failures in a row ─▶ open ─ time passes ─▶ one probe ─ success ─▶ closed
 *                                  ▲                        │
 *                                  └──────── failure ───────┘
 */

import { randomUUID } from 'node:crypto';
import ms from 'ms';
import type { Skill } from '../../../../catalog/registry/registry.ts';
import { list, say, type Words } from '../../../../language/line.ts';
import { Recent } from '../../../../store/state/recent.ts';
import type { Core } from '../../../core.ts';
import { versionedId } from '../../../rights/consent.ts';
import { permissionOf } from '../../../rights/rights.ts';
import { FREE_PERMIT, type GateCall, HOLD_GRACE_MS, type Permit, type Refusal, refused } from '../../guard.ts';
import { type Evidence, evidenceOf } from './blame.ts';
import { buildOf } from './health.ts';

interface Breaker {
  /** The times of the latest failures in a row. */
  failures: number[];
  openUntil?: number;
  /** If its worker dies, another call becomes the probe at `until`. */
  probe?: { id: string; until: number };
}

interface Parts extends Pick<Core, 'state' | 'config' | 'now' | 'log' | 'finishLater'> {
  /** This process makes every call, so what it last read is still true unless it has changed that itself. */
  isAlone: boolean;
}

const BREAKER = 'breaker';
const KEPT_MS = 30 * 86_400_000;
/** A call this quick is as good as simultaneous with the read before it, so it needs no second one. */
const INSTANT_MS = 50;

export class Breakers {
  readonly #parts: Parts;
  readonly #all = new Recent(async () => {
    const all = new Map<string, Breaker>();
    for await (const { sk, value } of this.#parts.state.query<Breaker>(BREAKER)) all.set(sk, value);
    return all;
  });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** When the skill will next be tried, if its breaker is open. For listings: it may be two seconds old. */
  async openUntil(skill: Skill): Promise<number | undefined> {
    const until = (await this.#all.read()).get(buildOf(skill))?.openUntil;
    return until !== undefined && until > this.#parts.now() ? until : undefined;
  }

  /** Has them at hand for `openUntil`. */
  readAhead(): Promise<unknown> {
    return this.#all.read();
  }

  async reset(skill: Skill): Promise<void> {
    await this.#change(skill, () => undefined);
  }

  /** Only new work is held back. An undo is the one chance to clean up, and admins must be able to mend things. */
  async guard(skill: Skill, call: GateCall): Promise<Permit | Refusal> {
    if (call.op !== 'run' || permissionOf(skill.manifest) === 'admin') return FREE_PERMIT;
    const { now } = this.#parts;
    const id = randomUUID();
    const probe = { id, until: now() + skill.manifest.timeout_ms + HOLD_GRACE_MS };
    const wantsProbe = (it?: Breaker): it is Breaker =>
      it?.openUntil !== undefined && Math.max(it.openUntil, it.probe?.until ?? 0) <= now();

    const readAt = performance.now();
    let breaker = await this.#read(skill);
    if (wantsProbe(breaker)) breaker = await this.#change(skill, (it) => (wantsProbe(it) ? { ...it, probe } : it));
    const isProbe = breaker?.probe?.id === id;
    if (breaker?.openUntil !== undefined && !isProbe)
      return refused(503, pausedMessage(skill, breaker.openUntil - now()));

    return {
      kind: 'permit',
      release: async (invocation) => {
        const evidence = invocation ? evidenceOf(skill.manifest, call.input, invocation) : 'none';
        const mayEndARow = breaker !== undefined || performance.now() - readAt > INSTANT_MS;
        if (isProbe || evidence === 'failure' || (evidence === 'success' && mayEndARow)) {
          const changing = this.#change(skill, (it) => this.#after(it, evidence, id));
          // Such a success can only clear failures that came during the call.
          await (evidence === 'success' && !breaker ? this.#parts.finishLater(changing) : changing);
        }
      },
    };
  }

  async #read(skill: Skill): Promise<Breaker | undefined> {
    const { state, isAlone } = this.#parts;
    return isAlone ? (await this.#all.read()).get(buildOf(skill)) : state.get(BREAKER, buildOf(skill));
  }

  #after(breaker: Breaker | undefined, evidence: Evidence, id: string): Breaker | undefined {
    const { failures: most, window_seconds, open_seconds } = this.#parts.config().breaker;
    const now = this.#parts.now();
    const opened = { failures: [], openUntil: now + open_seconds * 1000 };
    if (breaker?.openUntil !== undefined) {
      // Calls that began before it opened have no say.
      if (breaker.probe?.id !== id) return breaker;
      return { success: undefined, failure: opened, none: { ...breaker, probe: undefined } }[evidence];
    }
    if (evidence !== 'failure') return evidence === 'success' ? undefined : breaker;
    const failures = [...(breaker?.failures ?? []), now].filter((at) => now - at <= window_seconds * 1000);
    return failures.length >= most ? opened : { failures };
  }

  async #change(skill: Skill, change: (breaker?: Breaker) => Breaker | undefined): Promise<Breaker | undefined> {
    const { state, now, log } = this.#parts;
    let before: Breaker | undefined;
    const watched = (breaker?: Breaker): Breaker | undefined => {
      before = breaker;
      return change(breaker);
    };
    const after = await state
      .update(BREAKER, buildOf(skill), watched, { expiresAt: now() + KEPT_MS })
      .finally(() => this.#all.forget());
    if (after?.openUntil !== before?.openUntil) {
      log.warn({ skill: versionedId(skill.manifest) }, after ? 'A breaker opened' : 'A breaker closed');
    }
    return after;
  }
}

export function pausedMessage({ manifest }: Skill, leftMs: number): Words {
  const paused = say('gate.paused', { skill: manifest.id });
  if (leftMs <= 0) return list('sentences', [paused, say('gate.probing')]);
  const [count, unit = ''] = ms(Math.max(leftMs, 1_000), { long: true }).split(' ');
  return list('sentences', [paused, say('gate.tryAgainIn', { count: Number(count), unit: unit.replace(/s$/, '') })]);
}
