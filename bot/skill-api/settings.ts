import { type Call, SkillError } from './define-skill.ts';

export function requiredSetting(call: Call, name: string): string {
  const value = call.setting(name)?.trim();
  if (!value) throw new SkillError(412, `${name} is not set. Ask the operator to set it.`);
  return value;
}

/** The entries of a comma-separated setting. */
export function listIn(setting: string | undefined): string[] {
  const entries = (setting ?? '').split(',').map((entry) => entry.trim());
  return entries.filter((entry) => entry !== '');
}
