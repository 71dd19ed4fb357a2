import type { Manifest } from '../../../catalog/registry/manifest.ts';
import { unknownSkill } from '../../../catalog/templates/catalog.ts';
import type { Core } from '../../../engine/core.ts';
import type { Right } from '../../../engine/governance/controls.ts';
import { namesSkill } from '../../../engine/rights/rights.ts';
import { SkillError, z } from '../../../skill-api/index.ts';
import type { Builtin } from '../builtin.ts';
import { adminSkill, NO_DATA } from './admin-skill.ts';
import { checkLetIn, checkWho, who } from './who.ts';

const skill = z.string().describe('A skill id, or domain.*');
const right = z.object({
  who,
  skill,
  channel: z
    .string()
    .regex(/^[CGD][A-Z0-9]+$/, 'must be a channel id, such as C0123')
    .optional()
    .describe('A channel id. Default: all, though a grant holds in a shared channel only by name'),
});

function skillsNamed(core: Core, pattern: string): Manifest[] {
  if (pattern.includes('@')) throw new SkillError(400, 'This holds for every version. Leave the version out.');
  const { registry } = core.catalog();
  const named = registry.skills.flatMap(({ manifest }) => (namesSkill([pattern], manifest.id) ? [manifest] : []));
  if (named.length === 0) throw new SkillError(404, String(unknownSkill(registry, pattern)));
  return named;
}

function isAbout({ who, skill, channel }: z.infer<typeof right>): (stored: Right) => boolean {
  return (stored) => stored.who === who && stored.skills === skill && stored.channel === channel;
}

function describe({ skill, channel }: z.infer<typeof right>): string {
  return channel ? `${skill} in ${channel}` : skill;
}

function setRight(name: string, allowed: boolean, description: string): Builtin {
  return adminSkill(name, ['core', 'controls'], {
    description,
    changes: true,
    input: right,
    output: NO_DATA,
    async run(input, { core, controls }) {
      if (!allowed) await checkWho(core, input.who);
      const caveat = allowed ? await checkLetIn(core, input.who) : '';
      if (skillsNamed(core, input.skill).every(({ permission }) => permission === 'admin')) {
        throw new SkillError(400, `${input.skill} is for admins alone. Use add-admin or remove-admin.`);
      }
      const next = { who: input.who, skills: input.skill, channel: input.channel, allowed };
      await controls.change(({ rights }) => ({ rights: [...rights.filter((it) => !isAbout(input)(it)), next] }));
      const message = allowed
        ? `${input.who} may now use ${describe(input)}, wherever no refusal covers them.${caveat}`
        : `${input.who} may no longer use ${describe(input)}, whatever grants they have.`;
      return { message, data: {} };
    },
  });
}

const forget = adminSkill('forget', ['controls'], {
  description: 'Removes a grant or a revocation that an admin made, so that only skillhand.yaml decides.',
  changes: true,
  input: right,
  output: NO_DATA,
  async run(input, { controls }) {
    await controls.change(({ rights }) => {
      if (rights.some(isAbout(input))) return { rights: rights.filter((it) => !isAbout(input)(it)) };
      throw new SkillError(404, `No admin granted or revoked ${describe(input)} for ${input.who}. See skill rights.`);
    });
    return { message: `Forgot what was set for ${input.who} on ${describe(input)}.`, data: {} };
  },
});

const addAdmin = adminSkill('add_admin', ['core', 'controls'], {
  description: 'Makes someone an admin of the bot.',
  changes: true,
  input: z.object({ who }),
  output: NO_DATA,
  async run({ who }, { core, controls }) {
    const caveat = await checkLetIn(core, who);
    await controls.change(({ admins }) => ({ admins: [...new Set([...admins, who])] }));
    return { message: `${who} is now an admin.${caveat}`, data: {} };
  },
});

const removeAdmin = adminSkill('remove_admin', ['core', 'controls'], {
  description: 'Removes an admin who was added by command.',
  changes: true,
  input: z.object({ who }),
  output: NO_DATA,
  async run({ who }, { core, controls }) {
    if (core.config().admins.includes(who)) {
      throw new SkillError(409, `${who} is an admin in skillhand.yaml. Remove them there.`);
    }
    await controls.change(({ admins }) => {
      if (admins.includes(who)) return { admins: admins.filter((name) => name !== who) };
      throw new SkillError(404, `${who} is not on the list of admins. See skill rights.`);
    });
    return { message: `${who} is no longer on the list of admins.`, data: {} };
  },
});

const disable = adminSkill('disable', ['core', 'controls'], {
  description: 'Turns a skill off for everyone. Calls in flight finish.',
  changes: true,
  input: z.object({ skill }),
  output: NO_DATA,
  async run({ skill }, { core, controls }) {
    if (skillsNamed(core, skill).every(({ domain }) => domain === 'admin')) {
      throw new SkillError(400, 'Administration cannot be turned off, as nobody could turn it on again.');
    }
    await controls.change(({ off }) => ({ off: [...new Set([...off, skill])] }));
    return { message: `${skill} is off.`, data: {} };
  },
});

const enable = adminSkill('enable', ['core', 'controls'], {
  description: 'Turns a skill on again.',
  changes: true,
  input: z.object({ skill }),
  output: NO_DATA,
  async run({ skill }, { core, controls }) {
    await controls.change(({ off }) => {
      const rest = off.filter((pattern) => !namesSkill([skill], pattern));
      const wider = rest.find((pattern) => namesSkill([pattern], skill));
      if (wider) throw new SkillError(409, `${skill} is off as part of ${wider}. Enable that.`);
      // A skill that was turned off may have been removed since. Any other name must be a real one.
      if (rest.length === off.length) skillsNamed(core, skill);
      return { off: rest };
    });
    return { message: `${skill} is on.`, data: {} };
  },
});

export const RIGHTS_BUILTINS: Builtin[] = [
  setRight('grant', true, 'Lets someone use a skill or a domain.'),
  setRight('revoke', false, 'Stops someone from using a skill or a domain, whatever grants they have.'),
  forget,
  addAdmin,
  removeAdmin,
  disable,
  enable,
];
