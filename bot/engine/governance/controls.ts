import type { Config, Rule } from '../../catalog/config/config.ts';
import type { Rollout } from '../../catalog/registry/rollout.ts';
import { Recent } from '../../store/state/recent.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import type { Policy } from '../rights/rights.ts';

/** The latest word on whether someone may use some skills, in one channel or in all. */
export interface Right {
  who: string;
  skills: string;
  channel?: string;
  allowed: boolean;
}

/** All that admins change while the bot runs. It is one item of the state table, so one read fetches it. */
export interface AdminChanges {
  admins: string[];
  rights: Right[];
  /** Skill ids, or `domain.*`. */
  off: string[];
  /** By skill id. */
  rollouts: Record<string, Rollout>;
}

const KEY = ['controls', 'all'] as const;
const UNTOUCHED: AdminChanges = { admins: [], rights: [], off: [], rollouts: {} };

/** A change holds at once in the process that made it, and within two seconds in every other. */
export class Controls {
  readonly #state: StateStore;
  readonly #recent: Recent<AdminChanges>;

  constructor(state: StateStore) {
    this.#state = state;
    this.#recent = new Recent(async () => (await state.get<AdminChanges>(...KEY)) ?? UNTOUCHED);
  }

  read(): Promise<AdminChanges> {
    return this.#recent.read();
  }

  /** `change` may run several times, so it must be pure. If it throws, nothing changes. */
  async change(change: (changes: AdminChanges) => Partial<AdminChanges>): Promise<AdminChanges> {
    const merge = (changes = UNTOUCHED): AdminChanges => ({ ...changes, ...change(changes) });
    return (await this.#state.update(...KEY, merge).finally(() => this.#recent.forget())) ?? UNTOUCHED;
  }

  /** The configuration's policy, with what admins have added to it. */
  async policy(config: Config): Promise<Policy> {
    const { admins, rights, off } = await this.read();
    return {
      ...config,
      admins: [...new Set([...config.admins, ...admins])],
      rules: [...config.rules, ...rights.map(ruleOf)],
      off,
    };
  }
}

export function ruleOf({ who, skills, channel, allowed }: Right): Rule {
  return { skills: [skills], channels: channel ? [channel] : undefined, [allowed ? 'allow' : 'deny']: [who] };
}
