import type { Core } from '../../../engine/core.ts';
import { type Person, serviceId } from '../../../engine/people/directory.ts';
import { expandNames, refusalOfPerson } from '../../../engine/rights/rights.ts';
import { SkillError, z } from '../../../skill-api/index.ts';

export const who = z.string().describe('A user id, an email address, an @user-group, a role, service:NAME or members');

const IN_SLACK = /^([UW][A-Z0-9]+|@\S+|[^@\s]+@[^@\s]+)$/;
const SERVICE = /^service:\w+$/;
/** Each costs a call to Slack. */
const MAX_LOOKED_UP = 50;

const OUTSIDERS: Partial<Record<Person['kind'], string>> = {
  guest: 'is a guest',
  external: 'belongs to another organisation',
  deactivated: 'is deactivated',
};

/** A name that is mistyped would be stored, and quietly do nothing. Returns the user ids that it stands for. */
export async function checkWho(core: Core, name: string): Promise<string[]> {
  if (name === 'members' || name === 'admins' || servicesOf(core).includes(name)) return [];
  const idsOf = async (each: string): Promise<string[] | undefined> =>
    IN_SLACK.test(each) ? core.directory.idsOf(each) : undefined;
  if (Object.hasOwn(core.config().roles, name)) {
    const lists = await Promise.all(expandNames(await core.policy(), [name]).map(idsOf));
    return lists.flatMap((ids) => ids ?? []);
  }
  const ids = await idsOf(name);
  if (ids) return ids;
  if (!IN_SLACK.test(name) && !SERVICE.test(name))
    throw new SkillError(400, `"${name}" names nobody. ${who.description} would.`);
  throw new SkillError(404, `That names nobody: ${absenceOf(name)}. Nothing was changed.`);
}

function servicesOf(core: Core): string[] {
  const { schedules, webhooks, bots } = core.config();
  return Object.keys({ ...schedules, ...webhooks, ...bots }).map(serviceId);
}

function absenceOf(name: string): string {
  if (name.startsWith('service:')) return `skillhand.yaml has no webhook or bot "${name.slice('service:'.length)}"`;
  if (name.startsWith('@')) return `this workspace has no user group "${name}". For a person, pick them from the list`;
  return `this workspace has no account "${name}"`;
}

/** A right does nothing for someone who is turned away at the door. Returns a sentence on any whom it will not help. */
export async function checkLetIn(core: Core, name: string): Promise<string> {
  // A webhook may be given its rights before it is switched on.
  if (SERVICE.test(name) && !servicesOf(core).includes(name))
    return ` But so far that names nobody: ${absenceOf(name)}.`;
  const ids = await checkWho(core, name);
  const policy = await core.policy();
  const people = await Promise.all(ids.slice(0, MAX_LOOKED_UP).map((id) => core.directory.person(id)));
  const refused = people.filter((person) => refusalOfPerson(policy, person));
  if (refused.length === 0) return '';

  const reasons = refused.map(({ id, kind }) => `${id} ${OUTSIDERS[kind]}`).join(', ');
  const canBeLetIn = refused.some(({ kind }) => kind !== 'deactivated');
  const remedy = canBeLetIn ? ' To let them in, add them to outsiders in skillhand.yaml.' : '';
  const explanation = `${reasons}, so Skillhand refuses them whatever rights they have.${remedy}`;
  if (refused.length < ids.length) return ` But ${explanation}`;
  throw new SkillError(409, `Nothing was changed for ${name}: ${explanation}`);
}
