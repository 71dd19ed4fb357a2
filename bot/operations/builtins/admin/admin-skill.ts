import type { Skill } from '../../../catalog/registry/registry.ts';
import { unknownSkill } from '../../../catalog/templates/catalog.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { Call, Done } from '../../../skill-api/define-skill.ts';
import { defineSkill, SkillError, z } from '../../../skill-api/index.ts';
import type { Builtin } from '../builtin.ts';

interface AdminSkill<Input extends z.ZodObject, Output extends z.ZodType> {
  description: string;
  /** A change has no undo but the opposite command, and making it twice must equal making it once. */
  changes?: boolean;
  timeout_ms?: number;
  input: Input;
  output: Output;
  run(engine: Engine, input: z.output<Input>, call: Call): Promise<Done<z.input<Output>>>;
}

export const NO_DATA = z.object({});

export function adminSkill<Input extends z.ZodObject, Output extends z.ZodType>(
  name: string,
  { changes, run, ...fields }: AdminSkill<Input, Output>,
): Builtin {
  return {
    id: `admin.${name}`,
    define: (services) =>
      defineSkill({
        ...fields,
        version: '1.0.0',
        permission: 'admin',
        effect: changes ? 'irreversible' : 'none',
        idempotent: true,
        max_retries: 3,
        run: (input, call) => run(services().engine, input, call),
      }),
  };
}

export function skillNamed(engine: Engine, spec: string): Skill {
  const { registry } = engine.catalog();
  const skill = registry.resolve(spec);
  if (!skill) throw new SkillError(404, unknownSkill(registry, spec));
  return skill;
}

/** Every version of a skill, or the one that `id@version` names. */
export function versionsNamed(engine: Engine, spec: string): Skill[] {
  const skill = skillNamed(engine, spec);
  return spec.includes('@') ? [skill] : engine.catalog().registry.versions(spec);
}
