import type { Config, Rule } from '../../catalog/config/config.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import { list, say, type Words } from '../../language/line.ts';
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
  /** The templates that the call is a step of, from the outermost in. */
  templates?: string[];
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

/** Every name that the policy gives or denies something to. */
export function namesIn({ admins, outsiders, roles, rules }: Policy): string[] {
  const ofRules = rules.flatMap(({ allow = [], deny = [], approvers = [] }) => [...allow, ...deny, ...approvers]);
  return [...admins, ...outsiders, ...Object.values(roles).flat(), ...ofRules];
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
export function refusalOfPerson(policy: Policy, person: Person): Words | undefined {
  if (person.kind === 'deactivated') return say('rights.deactivated');
  if (person.kind !== 'guest' && person.kind !== 'external') return undefined;
  const namedOutsiders = policy.outsiders.filter((name) => name !== 'members');
  if (isAmong(policy, person, namedOutsiders)) return undefined;
  return say('rights.membersOnly');
}

/** Why the asker may not use this skill. Without `input`, it says whether any call at all could be allowed. */
export function refusalOfSkill(policy: Policy, asker: Asker, manifest: Manifest, input?: Input): Words | undefined {
  const { person, channel, templates = [] } = asker;
  const refusal =
    refusalOfPerson(policy, person) ??
    refusalOfSwitch(policy, manifest) ??
    templates.map((name) => refusalToStart(policy, asker, name)).find(Boolean);
  if (refusal || person.kind === 'operator') return refusal;
  if (person.id === SKILLHAND_ITSELF && OWN_SKILLS.includes(manifest.id)) return undefined;

  const skill = manifest.id;
  const refuse = (reason: Words): Words => withWhomToAsk(policy, reason);
  if (permissionOf(manifest) === 'admin') {
    if (!isAdmin(policy, person)) return refuse(say('rights.forAdmins', { skill }));
    return channel.shared ? say('rights.shared', { skill }) : undefined;
  }
  if (policy.allowed_skills && !namesSkill([...policy.allowed_skills, 'audit.*'], manifest.id))
    return refuse(say('rights.notAllowed', { skill }));

  const rules = policy.rules.filter((rule) => covers(rule, manifest, channel));
  const denied = rules.some((rule) => isAmong(policy, person, rule.deny ?? []) && hasArguments(rule, input ?? {}));
  if (denied) return refuse(say('rights.denied', { skill }));

  const lack = lackOfGrant(policy, asker, manifest, input);
  return lack && refuse(lack);
}

function lackOfGrant(policy: Policy, asker: Asker, manifest: Manifest, input?: Input): Words | undefined {
  const { person, channel, templates = [] } = asker;
  const rules = policy.rules.filter((rule) => covers(rule, manifest, channel));
  // A service has no right that a rule does not give it, and so borrows only from a template that it is named for.
  const borrowsFrom = templates.filter((name) => person.kind !== 'service' || isNamedToStart(policy, asker, name));
  const isGranted = (rule: Rule): boolean =>
    isAmong(policy, person, rule.allow ?? []) || lendersIn(rule).some((name) => borrowsFrom.includes(name));
  const grants = rules.filter((rule) => isGranted(rule) && (!input || hasArguments(rule, input)));
  const skill = manifest.id;
  const lenders = lendersOf(policy, manifest, input);
  const level = lenders.length > 0 ? 'granted' : permissionOf(manifest);
  if (level === 'granted' && channel.shared) {
    return grants.some((rule) => rule.channels) ? undefined : say('rights.shared', { skill });
  }
  const isOpenToAll = level === 'member' && person.kind !== 'service';
  if (isOpenToAll || grants.length > 0 || isAdmin(policy, person)) return undefined;
  const lender = templates.find((name) => lenders.includes(name));
  if (lender && !borrowsFrom.includes(lender))
    return say('rights.needsRule', { skill, who: person.id, template: lender });
  return lenders.length > 0 && !lender
    ? say('rights.onlyAsStep', { skill, templates: list('or', lenders) })
    : say('rights.needsGrant', { skill });
}

/** Anyone may start a template until a rule says who may. Its steps are still checked one by one. */
export function refusalToStart(policy: Policy, asker: Asker, template: string): Words | undefined {
  const { person, channel } = asker;
  const rules = rulesAbout(policy, template);
  if (rules.length === 0 || person.kind === 'operator') return undefined;
  const isDenied = rules.some((rule) => holdsIn(rule, channel) && isAmong(policy, person, rule.deny ?? []));
  const isAllowed =
    !rules.some(({ allow }) => allow) || isNamedToStart(policy, asker, template) || isAdmin(policy, person);
  return isAllowed && !isDenied ? undefined : withWhomToAsk(policy, say('rights.mayNotStart', { template }));
}

function isNamedToStart(policy: Policy, { person, channel }: Asker, template: string): boolean {
  return rulesAbout(policy, template).some(
    (rule) => holdsIn(rule, channel) && isAmong(policy, person, rule.allow ?? []),
  );
}

function rulesAbout({ rules }: Policy, template: string): Rule[] {
  return rules.filter(({ templates }) => templates && namesSkill(templates, template));
}

/** The templates that a rule lends its skills to. */
export function lendersIn({ allow = [] }: Rule): string[] {
  return allow.flatMap((name) => /^template:(.+)/.exec(name)?.[1] ?? []);
}

/** A call that is lent to a template needs a grant everywhere, even if its skill is otherwise open to all. */
function lendersOf({ rules }: Policy, { id }: Manifest, input?: Input): string[] {
  const lending = rules.filter((rule) => isAboutSkill(rule, id) && hasArguments(rule, input ?? {}));
  return [...new Set(lending.flatMap(lendersIn))];
}

/** A skill that is turned off is off for the operator too. Administration never is, or nobody could turn it on again. */
export function refusalOfSwitch(policy: Policy, manifest: Manifest): Words | undefined {
  const isOff = manifest.domain !== 'admin' && namesSkill(policy.off ?? [], manifest.id);
  return isOff ? withWhomToAsk(policy, say('rights.turnedOff', { skill: manifest.id })) : undefined;
}

/** Each list names people of whom one, other than the requester, must approve this call. */
export function approversOf(policy: Policy, asker: Asker, manifest: Manifest, input: Input): string[][] {
  const { channel, templates = [] } = asker;
  const ofSkill = policy.rules.filter((rule) => covers(rule, manifest, channel) && hasArguments(rule, input));
  const ofTemplates = templates
    .flatMap((name) => rulesAbout(policy, name))
    .filter((rule) => holdsIn(rule, channel) && effectOf(manifest, input) !== 'none');
  return [...ofSkill, ...ofTemplates].flatMap(({ approvers }) => (approvers ? [approvers] : []));
}

export function permissionOf({ permission, uses }: Manifest): NonNullable<Manifest['permission']> {
  const reachesInside = uses.secrets.length > 0 || uses.iam.length > 0 || uses.network === 'vpc';
  return permission ?? (reachesInside ? 'granted' : 'member');
}

export function namesSkill(patterns: string[], id: string): boolean {
  return patterns.some((pattern) => (pattern.endsWith('*') ? id.startsWith(pattern.slice(0, -1)) : pattern === id));
}

function covers(rule: Rule, manifest: Manifest, channel: Channel): boolean {
  return isAboutSkill(rule, manifest.id) && holdsIn(rule, channel);
}

export function isAboutSkill({ skills = ['*'], templates }: Rule, id: string): boolean {
  return !templates && namesSkill(skills, id);
}

function holdsIn({ channels }: Rule, { id }: Channel): boolean {
  return channels?.includes(id) ?? true;
}

/** Case and surrounding space are ignored, so that "Prod " does not slip past a rule about "prod". */
export function hasArguments(rule: Rule, input: Input): boolean {
  const plain = (value: unknown): string => String(value).trim().toLowerCase();
  return Object.entries(rule.args ?? {}).every(([name, values]) =>
    [input[name]].flat().some((given) => values.some((value) => plain(value) === plain(given))),
  );
}

export function withWhomToAsk({ admins }: Policy, refusal: Words): Words {
  return list('sentences', [
    refusal,
    admins.length > 0 ? say('rights.askAdmin', { admins }) : say('rights.askOperator'),
  ]);
}
