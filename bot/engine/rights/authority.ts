import type { Rule } from '../../catalog/config/config.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { Person } from '../people/directory.ts';
import {
  type Asker,
  isAboutSkill,
  isAmong,
  lendersIn,
  type Policy,
  refusalOfPerson,
  refusalOfSkill,
} from './rights.ts';

/** A person's rights at one moment. It is journalled, so it holds only what bears on them and on certain skills. */
export interface Authority {
  person: Person;
  policy: Policy;
}

export function authorityOf(policy: Policy, person: Person, skills: string[]): Authority {
  const theirs = (names: string[] = []): string[] => (isAmong(policy, person, names) ? [person.id] : []);
  const lent = (rule: Rule): string[] => lendersIn(rule).map((name) => `template:${name}`);
  const rules = policy.rules
    .filter((rule) => rule.templates || skills.some((id) => isAboutSkill(rule, id)))
    .map((rule) => ({ ...rule, allow: rule.allow && [...theirs(rule.allow), ...lent(rule)], deny: theirs(rule.deny) }));
  const outsiders = refusalOfPerson(policy, person) ? [] : [person.id];
  return {
    person,
    policy: { admins: theirs(['admins']), roles: {}, outsiders, allowed_skills: policy.allowed_skills, rules },
  };
}

/** Whose rights a call is judged by. Kept ones count only where they allow this very call. */
export function judgedBy(
  present: { policy: Policy; asker: Asker },
  kept: Authority | undefined,
  manifest: Manifest,
  input: Input,
): { policy: Policy; asker: Asker } {
  if (!kept) return present;
  const asker = { ...present.asker, person: kept.person };
  return refusalOfSkill(kept.policy, asker, manifest, input) ? present : { policy: kept.policy, asker };
}
