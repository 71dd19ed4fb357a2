import { parseWords, valuesOfPairs } from '../../catalog/arguments/parse-words.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import { UsageError, wordsFor } from '../../errors.ts';
import { list, say, type Translate, translator } from '../../language/line.ts';
import type { Actor } from '../../operations/actor.ts';
import { render, type Typed } from '../../operations/commands/command.ts';
import type { Operations } from '../../operations/front-door.ts';
import type { Start } from '../../operations/starting.ts';
import type { Edge } from '../edge.ts';
import { code, plain } from '../markup.ts';
import { fallbackText, plainMessage, type Rendered, sections } from '../render/blocks.ts';
import { REPLIES } from './replies.ts';
import { type CommandLine, takesParameters, USAGES, type Usage, usageFor } from './usage.ts';

/**
 * Carries out a slash command, or a mention with the same words, and returns the reply. One that opens a run or a form
 * may have none. Only with a `triggerId` can it open a form.
 */
export async function runCommand(
  edge: Edge,
  actor: Actor,
  { group, text, language, triggerId, ...start }: CommandLine & Start & { triggerId?: string },
): Promise<Rendered | undefined> {
  const { door, workspace } = edge;
  if (await door.as(actor).turnAway(start.id, `/${group} ${text.trim()}`.trim())) return undefined;

  const t = translator(language ?? (await door.as(actor).language()));
  const { words, pairs } = parseWords(text);
  const usage = usageFor([group, ...words]);
  if (!usage) return renderUsages(t, group, words[0]?.toLowerCase());
  const { command } = usage;
  const { via, user, ts: source } = actor;
  const operations = door.as(
    command.isDirect ? { via, user, channel: await workspace.conversationOf(user), isPrivate: true } : actor,
  );
  try {
    const typed: Typed = {
      ...start,
      words: await argumentsOf(usage, words.slice(usage.name.length - 1), pairs, operations),
      values: valuesOfPairs(pairs),
      options: takesParameters(command) ? {} : Object.fromEntries(pairs),
      source,
      now: door.now(),
    };
    const result = await command.run(operations, typed);
    return await render(REPLIES, result, { ...edge, t, actor, operations, usage, typed, triggerId });
  } catch (error) {
    return plainMessage(t.word(list('lines', [wordsFor(error), command.ifRefused && say(command.ifRefused)])));
  }
}

/** In a thread the run may be left out, and is then the thread's latest. Words may follow an id, as in a sentence. */
async function argumentsOf(
  { line, takes, command }: Usage,
  given: string[],
  pairs: unknown[],
  operations: Operations,
): Promise<string[]> {
  const takesId = takes[0] === 'RUN' || takes[0] === 'SCHEDULE';
  const words = takesId ? given.map((word) => word.replaceAll('`', '')) : given;
  const latest = takes[0] === 'RUN' && !RUN_ID.test(words[0] ?? '') && (await operations.latestInThread());
  if (latest) words.unshift(latest);

  const stray = words[takes.length];
  if (stray !== undefined && !takesId)
    throw new UsageError(list('lines', [say('help.stray', { word: stray }), say('help.usage', { line })]));
  // An admin may give an argument by its name.
  const isNamed = command.isForAdmins && !command.isDirect && pairs.length > 0;
  if (!isNamed && words.length < takes.filter((word) => !word.startsWith('[')).length)
    throw new UsageError(say('help.usage', { line }));
  return words;
}

function renderUsages(t: Translate, group: string, typed = ''): Rendered {
  const heading = typed === 'help' ? t('help.commands', { group }) : t('help.noCommand', { group, typed });
  const lines = USAGES.filter(
    ({ name, command }, index) => name[0] === group && USAGES[index - 1]?.command !== command,
  ).map(({ line, command: { summary, isForAdmins } }) => {
    const sentence = t(isForAdmins ? 'help.forAdmins' : 'help.summary', { summary: say(summary) });
    return `${code(line)}  ${sentence.replace(/^./, (first) => first.toUpperCase())}`;
  });
  return { text: fallbackText(heading), blocks: sections([plain(heading), ...lines]) };
}
