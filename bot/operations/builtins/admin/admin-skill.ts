import type { Skill } from '../../../catalog/registry/registry.ts';
import { unknownSkill } from '../../../catalog/templates/catalog.ts';
import type { Core } from '../../../engine/core.ts';
import { type SkillDefinition, SkillError, z } from '../../../skill-api/index.ts';
import { type Builtin, builtin, type CallWith, type Services } from '../builtin.ts';

type AdminSkill<In extends z.ZodObject, Out extends z.ZodType, Name extends keyof Services> = Omit<
  SkillDefinition<In, Out, CallWith<Name>>,
  'version' | 'effect'
> & {
  /** A change has no undo but the opposite command, and making it twice must equal making it once. */
  changes?: boolean;
};

export const NO_DATA = z.object({});

export function adminSkill<In extends z.ZodObject, Out extends z.ZodType, Name extends keyof Services>(
  name: string,
  services: Name[],
  { changes, ...fields }: AdminSkill<In, Out, NoInfer<Name>>,
): Builtin {
  return builtin(`admin.${name}`, services, {
    ...fields,
    version: '1.0.0',
    permission: 'admin',
    effect: changes ? 'irreversible' : 'none',
    idempotent: true,
    max_retries: 3,
  });
}

export function skillNamed(core: Core, spec: string): Skill {
  const { registry } = core.catalog();
  const skill = registry.resolve(spec);
  if (!skill) throw new SkillError(404, String(unknownSkill(registry, spec)));
  return skill;
}

/** Every version of a skill, or the one that `id@version` names. */
export function versionsNamed(core: Core, spec: string): Skill[] {
  const skill = skillNamed(core, spec);
  return spec.includes('@') ? [skill] : core.catalog().registry.versions(spec);
}
