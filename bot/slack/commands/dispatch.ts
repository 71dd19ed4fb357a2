import { parseWords } from '../../catalog/arguments/parse-words.ts';
import { type Catalog, findTemplate } from '../../catalog/templates/catalog.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import { offeredTo } from '../../engine/rights/offered.ts';
import { refusalOfPerson } from '../../engine/rights/rights.ts';
import { withoutSecrets } from '../../operations/audit/conceal.ts';
import { asksForHelp } from '../../planner/stock-phrases.ts';
import { code, plain } from '../markup.ts';
import { fallbackText, plainMessage, type Rendered, sections } from '../render/blocks.ts';
import { renderAbilities } from '../render/listings.ts';
import { AUDIT_COMMANDS } from './audit.ts';
import type { Commands, Edge, Occasion } from './command.ts';
import { PROJECT_COMMANDS } from './project.ts';
import { isScheduleCommand, SCHEDULE_COMMANDS } from './schedules.ts';
import { SKILL_COMMANDS } from './skill.ts';

/** A slash command's name, and what follows it. */
export interface CommandLine {
  group: 'project' | 'skill' | 'help';
  text: string;
}

/** The first command of a group is what its bare name does. */
const GROUPS: Record<CommandLine['group'], Commands> = {
  project: { ...PROJECT_COMMANDS, ...SCHEDULE_COMMANDS },
  skill: { ...SKILL_COMMANDS, ...AUDIT_COMMANDS },
  help: {
    all: {
      usage: '',
      summary: 'Show what you can ask for.',
      run: async ({ core, policy, asker }) => renderAbilities(offeredTo(core.catalog(), policy, asker)),
    },
  },
};

/** The command in a message, if it is one. "status r1a2…" is a command; "status of billing" is a request. */
export function commandIn(catalog: Catalog, text: string, isInThread: boolean): CommandLine | undefined {
  if (asksForHelp(text)) return { group: 'help', text: '' };
  const [first = '', second, third] = text.replaceAll('`', '').split(/\s+/, 3);
  const word = first.toLowerCase();
  const group = word.replace(/^\//, '');
  if (group === 'project' || group === 'skill') {
    const isMeant =
      word.startsWith('/') || second === undefined || second === 'help' || Object.hasOwn(GROUPS[group], second);
    return isMeant ? { group, text: text.slice(first.length) } : undefined;
  }

  if (isScheduleCommand(catalog, word, second)) return { group: 'project', text };
  const usage = Object.hasOwn(PROJECT_COMMANDS, word) ? PROJECT_COMMANDS[word]?.usage : undefined;
  if (usage?.includes('TEMPLATE'))
    return findTemplate(catalog, second ?? '') && (third?.includes('=') ?? true)
      ? { group: 'project', text }
      : undefined;
  const namesRun = RUN_ID.test(second ?? '') || (isInThread && second === undefined);
  return usage?.includes('RUN') && namesRun ? { group: 'project', text } : undefined;
}

export async function runCommand(edge: Edge, occasion: Occasion, line: CommandLine): Promise<Rendered | undefined> {
  const { core } = edge;
  const { runId, via, user, channel, thread, ts } = occasion;
  const [person, place, policy] = await Promise.all([
    core.directory.person(user),
    core.directory.channel(channel),
    core.policy(),
  ]);
  if (refusalOfPerson(policy, person)) {
    // The run refuses them, which puts the attempt on record.
    await openRun(core, runId, {
      via,
      user,
      channel,
      thread,
      ts,
      ask: { kind: 'text', text: withoutSecrets(core.catalog(), `/${line.group} ${line.text.trim()}`.trim()) },
      attachments: [],
    });
    return undefined;
  }

  const commands = GROUPS[line.group];
  const { words, pairs } = parseWords(line.text);
  const name = words.shift()?.toLowerCase() ?? Object.keys(commands)[0] ?? '';
  const command = Object.hasOwn(commands, name) ? commands[name] : undefined;
  if (!command) return usageOf(line.group, name);
  if (words.length === 0 && /^\w+ (TEMPLATE|SKILL)/.test(command.usage))
    return plainMessage(`Use: /${line.group} ${command.usage}`);
  return command.run({ ...edge, ...occasion, words, pairs, policy, asker: { person, channel: place } });
}

function usageOf(group: CommandLine['group'], typed: string): Rendered {
  const heading =
    typed === 'help' ? `The commands of /${group}:` : `/${group} has no command "${typed}". It has these:`;
  const lines = Object.values(GROUPS[group]).map(({ usage, summary }) => `${code(`/${group} ${usage}`)}  ${summary}`);
  return { text: fallbackText(heading), blocks: sections([plain(heading), ...lines]) };
}
