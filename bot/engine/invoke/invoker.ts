import type { Challenge } from '../../catalog/mcp/mailbox.ts';
import { openPlaybook } from '../../catalog/playbooks/open-playbook.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import type { McpSource, ProcessSkill } from '../../catalog/registry/source.ts';
import type { Question, Reply, SkillEvent } from '../../skill-api/protocol.ts';

/** What came of one Invoke. The engine's safety rests on the difference between `lost` and `not_started`. */
export type Invocation =
  /** `durationMs` is the time from sending the event to receiving the reply. With `ask`, a 202 waits for a person. */
  | { kind: 'replied'; reply: Reply; durationMs: number; ask?: Question; challenge?: Challenge }
  /** The skill may or may not have done its work. `final` says that pending work is over, so no poll can tell. */
  | { kind: 'lost'; cause: 'crash' | 'timeout' | 'garbage' | 'connection'; message: string; final?: true }
  /** The skill certainly did not run. With `retryAfterMs` it is throttled or waking, and worth calling again. With `scopes` that takes a new sign-in. */
  | { kind: 'not_started'; message: string; retryAfterMs?: number; final?: true; scopes?: string[] };

declare const CLEARED: unique symbol;

/** An event that has passed the gate. Only the gate makes one, so an invoker is of no use to anything else. */
export type ClearedEvent = SkillEvent & { readonly [CLEARED]: true };

/** Sends one event to one version of a skill, exactly once. Never throws, and ends by the event's deadline. */
export type Invoker<Callee = Skill> = (skill: Callee, event: ClearedEvent) => Promise<Invocation>;

/** The way to call each kind of skill. */
export function bySource(invokers: {
  builtin: Invoker;
  process: Invoker<ProcessSkill>;
  mcp: Invoker<Skill<McpSource>>;
}): Invoker {
  return (skill, event) => {
    const { source } = skill;
    switch (source.kind) {
      case 'builtin':
        return invokers.builtin(skill, event);
      case 'process':
        return invokers.process({ ...skill, source }, event);
      case 'mcp':
        return invokers.mcp({ ...skill, source }, event);
      case 'playbook':
        return Promise.resolve({ kind: 'replied', reply: openPlaybook({ ...skill, source }, event), durationMs: 0 });
    }
  };
}
