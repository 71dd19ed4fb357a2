/** Who someone is, as their workspace vouches for it. */
export interface Person {
  id: string;
  kind: 'operator' | 'member' | 'guest' | 'external' | 'service' | 'deactivated';
  email: string | null;
  /** The handles of their user groups, if the policy names any group. `inGroups` finds them for other names. */
  groups: string[];
  timezone: string;
  /** As they have set it in Slack, such as `zh-CN`. */
  locale?: string;
}

export interface Channel {
  id: string;
  /** Shared with another organisation. */
  shared: boolean;
}

/** Answers may be up to a minute old. Throws when the workspace cannot be reached. */
export interface Directory {
  person(id: string): Promise<Person>;
  groupsOf(id: string): Promise<string[]>;
  channel(id: string): Promise<Channel>;
  /** The user ids that a user id, an email address or an `@user-group` stands for. Undefined if it names nobody. */
  idsOf(name: string): Promise<string[] | undefined>;
  /** `@Person` or `#channel`, as it may be shown in the channel `here`. A private channel has a name only in itself. */
  nameOf(id: string, here: string): Promise<string | undefined>;
  /** Who reads what the bot posts in a channel, as of now: nobody, if the bot is not in it. */
  readersOf(channel: string): Promise<string[]>;
}

/** The user and the channel of everything that is done from the command line. */
export const OPERATOR = 'operator';
export const CLI_CHANNEL = 'cli';

const SERVICE_PREFIX = 'service:';

/** The identity under which a webhook or another bot starts runs. */
export function serviceId(name: string): string {
  return SERVICE_PREFIX + name;
}

export function isSlackUser(id: string): boolean {
  return id !== OPERATOR && !id.startsWith(SERVICE_PREFIX);
}

export function namesGroup(names: string[]): boolean {
  return names.some((name) => name.startsWith('@'));
}

/** The person, ready to be matched against names that are not the policy's, such as a template's approvers. */
export async function inGroups(directory: Directory, person: Person, names: string[]): Promise<Person> {
  return namesGroup(names) ? { ...person, groups: await directory.groupsOf(person.id) } : person;
}

/**
 * Adds the identities that Slack does not know: the operator and services. Slack lists user groups only 20 times a
 * minute, so a person's are looked up only if there is one among the `policyNames`.
 */
export function withOwnIdentities(
  workspace: Directory,
  timezone: string,
  policyNames: () => Promise<string[]>,
): Directory {
  const groupsOf = async (id: string): Promise<string[]> => (isSlackUser(id) ? workspace.groupsOf(id) : []);
  return {
    async person(id) {
      if (!isSlackUser(id))
        return { id, kind: id === OPERATOR ? 'operator' : 'service', email: null, groups: [], timezone };
      const listing = policyNames().then((names) => (namesGroup(names) ? groupsOf(id) : []));
      const [person, groups] = await Promise.all([workspace.person(id), listing]);
      return { ...person, groups };
    },
    groupsOf,
    channel: async (id) => (id === CLI_CHANNEL ? { id, shared: false } : workspace.channel(id)),
    idsOf: (name) => workspace.idsOf(name),
    nameOf: (id, here) => workspace.nameOf(id, here),
    readersOf: async (id) => (id === CLI_CHANNEL ? [] : workspace.readersOf(id)),
  };
}
