import { unknownSkill } from '../../catalog/templates/catalog.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { offeredTo } from '../../engine/rights/offered.ts';
import { refusalOfSkill } from '../../engine/rights/rights.ts';
import { fillForm, valuesOfPairs } from '../../engine/steer/form.ts';
import { lookUp } from '../../engine/steer/named-request.ts';
import { ADMIN_COMMANDS, type AdminCommand, skillOf, valuesOf } from '../../operations/builtins/admin/commands.ts';
import { plainMessage } from '../render/blocks.ts';
import { renderSkill, renderSkills } from '../render/listings.ts';
import type { Command, Commands } from './command.ts';
import { startNamed } from './start.ts';

export const SKILL_COMMANDS: Commands = {
  list: {
    usage: 'list',
    summary: 'List the skills that you can use here.',
    run: async ({ core, policy, asker }) => renderSkills(offeredTo(core.catalog(), policy, asker).skills),
  },
  show: {
    usage: 'show SKILL',
    summary: 'Show what a skill does and takes.',
    async run({ core, policy, asker, words: [id = ''] }) {
      const { registry } = core.catalog();
      const skill = registry.resolve(id);
      if (!skill) return plainMessage(unknownSkill(registry, id));
      const refusal = refusalOfSkill(policy, asker, skill.manifest);
      return refusal ? plainMessage(refusal) : renderSkill(skill);
    },
  },
  run: {
    usage: 'run SKILL [name=value ...]',
    summary: 'Run one skill, with no model involved.',
    run: (call) => startNamed(call, { kind: 'skill', name: call.words[0] ?? '' }),
  },
  ...Object.fromEntries(ADMIN_COMMANDS.map((command) => [command.name, adminCommand(command)])),
};

/** Typing the command is the confirmation. Someone who is no admin gets a run too, which puts the refusal on record. */
function adminCommand(command: AdminCommand): Command {
  const { name, summary, required, optional = [] } = command;
  const parameters = [...required, ...optional.map((word) => `[${word}]`)];
  const usage = [name, ...parameters.map((word) => word.toUpperCase())].join(' ');
  return {
    usage,
    summary: `For admins: ${summary}.`,
    async run({ core, asker, words, pairs, runId, via, user, channel, thread, ts }) {
      const startable = lookUp(core.catalog(), { kind: 'skill', name: skillOf(command) });
      if (typeof startable === 'string') return plainMessage(startable);
      const given = { values: { ...valuesOf(command, words), ...valuesOfPairs(pairs) }, attachments: [] };
      const { values, errors } = fillForm(core, runId, asker.person.timezone, startable, given);
      const faults = words.length > parameters.length ? ['There are too many words.'] : Object.values(errors);
      if (faults.length > 0) return plainMessage([...faults, `Use: /skill ${usage}`].join('\n'));

      const ask = startable.askWith(values);
      await openRun(core, runId, { via, user, channel, thread, ts, ask, attachments: [], confirmed: {} });
      return undefined;
    },
  };
}
