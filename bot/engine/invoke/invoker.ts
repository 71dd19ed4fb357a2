import type { ProcessSkill, Skill } from '../../catalog/registry/registry.ts';
import type { Reply, SkillEvent } from '../../skill-api/protocol.ts';

/** What came of one Invoke. The engine's safety rests on the difference between `lost` and `not_started`. */
export type Invocation =
  /** `durationMs` is the time from sending the event to receiving the reply. */
  | { kind: 'replied'; reply: Reply; durationMs: number }
  /** The skill may or may not have done its work. */
  | { kind: 'lost'; cause: 'crash' | 'timeout' | 'garbage' | 'connection'; message: string }
  /** The skill certainly did not run. With `retryAfterMs` it is throttled or waking, and worth calling again. */
  | { kind: 'not_started'; message: string; retryAfterMs?: number };

declare const CLEARED: unique symbol;

/** An event that has passed the gate. Only the gate makes one, so an invoker is of no use to anything else. */
export type ClearedEvent = SkillEvent & { readonly [CLEARED]: true };

/** Sends one event to one version of a skill, exactly once. Never throws, and ends by the event's deadline. */
export type Invoker<Callee extends Skill = Skill> = (skill: Callee, event: ClearedEvent) => Promise<Invocation>;

/** The way to call each kind of skill. */
export function bySource(invokers: { builtin: Invoker; process: Invoker<ProcessSkill> }): Invoker {
  return (skill, event) => {
    const { source } = skill;
    switch (source.kind) {
      case 'builtin':
        return invokers.builtin(skill, event);
      case 'process':
        return invokers.process({ ...skill, source }, event);
    }
  };
}
