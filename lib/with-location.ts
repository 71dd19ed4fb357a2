import type { Skill } from '../bot/catalog/registry/registry.ts';
import type { ProcessSkill, ProcessSource } from '../bot/catalog/registry/source.ts';

/** A skill as a release holds it: with these fields of its function changed, and no folder of this machine. */
export function withLocation(skill: Skill, change: (own: ProcessSkill) => Partial<ProcessSource>): Skill {
  const moved = (own: ProcessSkill): ProcessSkill => ({ ...own, source: { ...own.source, ...change(own) } });
  const { manifest, source } = skill;
  switch (source.kind) {
    case 'builtin':
      return skill;
    case 'process':
      return { ...skill, ...moved({ manifest, source }) };
    case 'mcp':
      return { ...skill, source: { ...source, server: moved(source.server) } };
    case 'playbook':
      return { ...skill, source: { ...source, folder: '' } };
  }
}
