import type { Skill } from '../../catalog/registry/registry.ts';
import type { Words } from '../../language/line.ts';
import type { Invocation } from '../invoke/invoker.ts';
import type { Authority } from '../rights/authority.ts';
import type { MoreAccess, Provenance } from '../rights/consent.ts';
import type { Dispatch } from './dispatch-call.ts';

export interface GateCall extends Dispatch {
  /** `id@version` */
  skill: string;
  provenance: Provenance;
  moreAccess?: MoreAccess;
  /** From its templates: one of each list, other than the requester, must approve an effect. */
  approvers?: string[][];
  /** The templates that it is a step of. */
  templates?: string[];
  /** The run answers a question that was not put to the bot. */
  unasked?: boolean;
  /** For a `finally` step: the rights that its requester had when the run was approved. */
  authority?: Authority;
  /** It reverses a call of its own run, which was permitted and approved together with it. */
  isRollback?: boolean;
  /** Nobody is there to try again, and the number of schedules is bounded, so it waits in a queue of any length. */
  isScheduled?: boolean;
}

export interface Refusal {
  kind: 'refused';
  code: number;
  message: Words;
}

export interface Busy {
  kind: 'busy';
  retryAfterMs: number;
  message: Words;
}

/** Held from the check until the call has ended. `release` is called exactly once. */
export interface Permit {
  kind: 'permit';
  /** Gets nothing if no call was made, or if the bot itself cut the call short. */
  release(invocation?: Invocation): Promise<void>;
}

/** A check on a skill's condition, such as its health or its capacity. */
export type Guard = (skill: Skill, call: GateCall) => Promise<Permit | Refusal | Busy>;

export const FREE_PERMIT: Permit = { kind: 'permit', release: async () => undefined };

/** What a permit holds in the store lapses this long after the skill's timeout, in case its worker has died. */
export const HOLD_GRACE_MS = 15_000;

export function refused(code: number, message: Words): Refusal {
  return { kind: 'refused', code, message };
}
