/** The table of commands as it is typed in Slack, and how one is told from a request. */

import { type Catalog, findTemplate } from '../../catalog/templates/catalog.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import { languageOfText } from '../../language/choose.ts';
import { type Language, MESSAGES } from '../../language/line.ts';
import { type Command, INPUT, PARAM } from '../../operations/commands/command.ts';
import { COMMANDS } from '../../operations/commands/index.ts';
import { SCHEDULE_ID } from '../../operations/triggers/schedules.ts';
import { asksForHelp } from '../../planner/stock-phrases.ts';

export interface Usage {
  command: Command;
  /** Such as `/project retry RUN [STEP]`. */
  line: string;
  /** Its first words, such as `project` and `retry`. */
  name: string[];
  /** The words that it takes, such as `RUN` and `[STEP]`. */
  takes: string[];
}

/** A slash command's name, and what follows it. */
export interface CommandLine {
  group: string;
  text: string;
  /** Set if it was asked in words. Otherwise the reply is in the language that the person has set. */
  language?: Language;
}

export const USAGES: Usage[] = COMMANDS.flatMap((command) =>
  (command.slack ?? [inCapitals(command)]).map((line) => ({
    command,
    line: `/${line}`,
    name: line.split(' ').filter((word) => /^[a-z-]+$/.test(word)),
    takes: line.split(' ').filter((word) => /^[[@]?[A-Z]+]?$/.test(word)),
  })),
);

/** People type what they have seen on a button. Resume is left out, as its Chinese is also just "go on". */
const LABELLED = ['undo', 'retry', 'skip'] as const;

export function takesParameters({ options = [] }: Command): boolean {
  return options.includes(PARAM) || options.includes(INPUT);
}

/** The command with the longest name that the words begin with. A group's bare name is its first command. */
export function usageFor(words: string[]): Usage | undefined {
  if (words.length === 1) return USAGES.find(({ name }) => name[0] === words[0]);
  return USAGES.filter(({ name }) => name.every((word, index) => word === words[index]?.toLowerCase()))
    .sort((a, b) => a.name.length - b.name.length)
    .at(-1);
}

/** The command in a message, if it is one. "status r1a2…" is a command; "status of billing" is a request. */
export function commandIn(catalog: Catalog, text: string, isInThread: boolean): CommandLine | undefined {
  if (asksForHelp(text)) return { group: 'help', text: '', language: languageOfText(text) };
  const labelled = isInThread && LABELLED.find((name) => MESSAGES.zh[`button.${name}`] === text);
  if (labelled) return { group: 'project', text: labelled, language: 'zh' };
  // The command's own words may be in code formatting, and its values after them not.
  const whole = text.replace(/^`([^`=]+)`/, '$1');
  const [first = '', second, third] = whole.replaceAll('`', '').split(/\s+/, 3);
  const rest = whole.slice(first.length);
  const word = first.toLowerCase();
  const group = word.replace(/^\//, '');
  if (group === 'project' || group === 'skill') {
    const isKnown = USAGES.some(({ name }) => name[0] === group && name[1] === second);
    const isMeant = word.startsWith('/') || second === undefined || second === 'help' || isKnown;
    return isMeant ? { group, text: rest } : undefined;
  }

  const fits: Record<string, () => unknown> = {
    TEMPLATE: () =>
      findTemplate(catalog, second ?? '') &&
      (word === 'schedule' && third ? text.includes('=') : (third?.includes('=') ?? true)),
    RUN: () => RUN_ID.test(second ?? '') || (isInThread && second === undefined),
    SCHEDULE: () => SCHEDULE_ID.test(second ?? ''),
    '': () => word === 'schedules' && second === undefined,
  };
  return fits[usageFor(['project', word])?.takes[0] ?? '']?.() ? { group: 'project', text: whole } : undefined;
}

function inCapitals(command: Command): string {
  const line = (command.usage ?? '').replace(/<(\w+)>|\[\w+]/g, (whole, name = whole) => name.toUpperCase());
  return takesParameters(command) ? `${line} [name=value ...]` : line;
}
