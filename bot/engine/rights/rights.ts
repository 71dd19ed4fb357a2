import type { Config, Rule } from '../../catalog/config/config.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import { type Channel, type Directory, type Person, serviceId } from '../people/directory.ts';

/** Who may do what: part of the configuration, and what admins have changed since. */
export interface Policy extends Pick<Config, 'admins' | 'roles' | 'outsiders' | 'allowed_skills' | 'rules'> {
  /** The skills that an admin has turned off. */
  off?: string[];
}

/** The requester of what the bot does unasked. No webhook can have this name, since theirs take no hyphen. */
export const SKILLHAND_ITSELF = serviceId('skillhand-itself');
const OWN_SKILLS = ['admin.rollback', 'admin.notice'];

/** Who is asking, and where. */
export interface Asker {
  person: Person;
  channel: Channel;
}

export async function askerOf(directory: Directory, who: { user: string; channel: string }): Promise<Asker> {
  const [person, channel] = await Promise.all([directory.person(who.user), directory.channel(who.channel)]);
  return { person, channel };
}

/** Whether the person is one of those named. */
export function isAmong(policy: Policy, person: Person, names: string[]): boolean {
  const named = (name: string): boolean =>
    name === person.id ||
    name.toLowerCase() === person.email?.toLowerCase() ||
    person.groups.some((group) => name === `@${group}`) ||
    (name === 'members' && person.kind === 'member');
  return expandNames(policy, names).some(named);
}

/** Replaces `admins` and roles with the people and groups that they stand for. */
export function expandNames({ admins, roles }: Policy, names: string[]): string[] {
  return names
    .flatMap((name) => (name === 'admins' ? admins : [name]))
    .flatMap((name) => (Object.hasOwn(roles, name) ? (roles[name] ?? []) : [name]));
}

export function isAdmin(policy: Policy, person: Person): boolean {
  return person.kind === 'operator' || (!refusalOfPerson(policy, person) && isAmong(policy, person, ['admins']));
}

/** Why this person may not use the bot at all. */
export function refusalOfPerson(policy: Policy, person: Person): string | undefined {
  if (person.kind === 'deactivated') return 'This account has been deactivated.';
  if (person.kind !== 'guest' && person.kind !== 'external') return undefined;
  const namedOutsiders = policy.outsiders.filter((name) => name !== 'members');
  if (isAmong(policy, person, namedOutsiders)) return undefined;
  return 'Skillhand works only for full members of this workspace. One of its admins can let you in.';
}

/** Why the asker may not use this skill. Without `input`, it says whether any call at all could be allowed. */
export function refusalOfSkill(policy: Policy, asker: Asker, manifest: Manifest, input?: Input): string | undefined {
  const { person, channel } = asker;
  const refusal = refusalOfPerson(policy, person) ?? refusalOfSwitch(policy, manifest);
  if (refusal || person.kind === 'operator') return refusal;
  if (person.id === SKILLHAND_ITSELF && OWN_SKILLS.includes(manifest.id)) return undefined;

  const refuse = (reason: string): string => `${manifest.id} ${reason}. ${whomToAsk(policy)}`;
  const level = permissionOf(manifest);
  if (level === 'admin') {
    if (!isAdmin(policy, person)) return refuse('is for admins');
    return channel.shared ? `${manifest.id} is off in channels shared with outsiders.` : undefined;
  }
  if (policy.allowed_skills && !namesSkill([...policy.allowed_skills, 'audit.*'], manifest.id))
    return refuse('is not allowed here');

  const rules = policy.rules.filter((rule) => covers(rule, manifest, channel));
  const denied = rules.some((rule) => isAmong(policy, person, rule.deny ?? []) && hasArguments(rule, input ?? {}));
  if (denied) return refuse('is not allowed for you here');

  const grants = rules.filter(
    (rule) => isAmong(policy, person, rule.allow ?? []) && (!input || hasArguments(rule, input)),
  );
  if (level === 'granted' && channel.shared) {
    return grants.some((rule) => rule.channels) ? undefined : refuse('is off in channels shared with outsiders');
  }
  const isOpenToAll = level === 'member' && person.kind !== 'service';
  return isOpenToAll || grants.length > 0 || isAdmin(policy, person) ? undefined : refuse('needs a grant');
}

/** A skill that is turned off is off for the operator too. Administration never is, or nobody could turn it on again. */
export function refusalOfSwitch(policy: Policy, manifest: Manifest): string | undefined {
  const isOff = manifest.domain !== 'admin' && namesSkill(policy.off ?? [], manifest.id);
  return isOff ? `${manifest.id} has been turned off. ${whomToAsk(policy)}` : undefined;
}

/** Each list names people of whom one, other than the requester, must approve this call. */
export function approversOf(policy: Policy, channel: Channel, manifest: Manifest, input: Input): string[][] {
  return policy.rules.flatMap((rule) =>
    rule.approvers && covers(rule, manifest, channel) && hasArguments(rule, input) ? [rule.approvers] : [],
  );
}

export function permissionOf({ permission, uses }: Manifest): NonNullable<Manifest['permission']> {
  const reachesInside = uses.secrets.length > 0 || uses.iam.length > 0 || uses.network === 'vpc';
  return permission ?? (reachesInside ? 'granted' : 'member');
}

export function namesSkill(patterns: string[], id: string): boolean {
  return patterns.some((pattern) => (pattern.endsWith('*') ? id.startsWith(pattern.slice(0, -1)) : pattern === id));
}

function covers(rule: Rule, manifest: Manifest, channel: Channel): boolean {
  return namesSkill(rule.skills ?? ['*'], manifest.id) && (rule.channels?.includes(channel.id) ?? true);
}

/** Case and surrounding space are ignored, so that "Prod " does not slip past a rule about "prod". */
function hasArguments(rule: Rule, input: Input): boolean {
  const plain = (value: unknown): string => String(value).trim().toLowerCase();
  return Object.entries(rule.args ?? {}).every(([name, values]) =>
    [input[name]].flat().some((given) => values.some((value) => plain(value) === plain(given))),
  );
}

export function whomToAsk({ admins }: Policy): string {
  return admins.length > 0 ? `Ask an admin: ${admins.join(', ')}.` : 'Ask whoever runs Skillhand.';
}
