import type { Skill } from '../../../bot/catalog/registry/registry.ts';
import type { SkillSource } from '../../../bot/catalog/registry/source.ts';
import { type Declaration, declarationSchema } from '../../../bot/skill-api/declaration.ts';
import type { SkillEvent } from '../../../bot/skill-api/protocol.ts';

export function sampleSkill(name: string, declared: Partial<Declaration> = {}, source?: SkillSource): Skill {
  const basics = { version: '1.0.0', description: 'A sample.', input: {}, output: {}, effect: 'none' };
  const declaration = declarationSchema.parse({ ...basics, ...declared });
  const manifest = { ...declaration, id: `sample.${name}`, domain: 'sample', name, display_name: name };
  return { manifest, isDefault: true, lacks: [], source };
}

export function sampleEvent(input: Record<string, unknown> = {}, timeLimitMs = 30_000): SkillEvent {
  return {
    op: 'run',
    input,
    context: {
      run_id: 'run-1',
      step: 'step-1',
      attempt: 1,
      idempotency_key: 'run-1/step-1',
      deadline: new Date(Date.now() + timeLimitMs).toISOString(),
      user: { id: 'U1', email: null, groups: [] },
      channel: 'C1',
      timezone: 'UTC',
    },
  };
}
