import { tokenize } from '../catalog/arguments/parse-words.ts';
import { parameterNamed } from '../catalog/arguments/repair.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import { say, type Words } from '../language/line.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import { filesIn } from '../store/files/run-files.ts';
import { blankChoice, type Choice } from './keyword-choice.ts';
import { readByPattern } from './pattern-reading.ts';
import type { Brief, Tool } from './planner.ts';
import { type Span, spanOf, strike } from './unread.ts';

/** Sets the parameter that has the alias `only`. */
const NARROWING = '^(?:(?:and|now|ok|show)[ ,]+){0,3}(?:only|just) (?:for |in )?(?<only>.+?)[.?!]?$';
const NARROWING_CHINESE = String.raw`^(?:现在)?只[看要]\s*(?<only>.+?)。?$`;
/** One of a parameter's options may follow. */
const SWITCH = /\b(?:as|to|into|make (?:it|them))(?: an?)? |[换改转][成为] ?/gi;
const SAME = /\b(?:same|but|again|instead)\b|同样|还是/gi;
const REFERS_BACK = /\b(?:it|them|same|again|instead)\b|它|同样/;

/** The call that a follow-up starts from. A skill that ran for each of several files has several inputs. */
export interface Previous {
  tool: Tool;
  inputs: Input[];
  doubts: Words[];
  /** What it returned, which "it" may stand for. */
  made: FileRef[];
  /** It still awaits approval, so what follows it may well be a correction. */
  isWaiting?: boolean;
}

export function previousCall({ history, tools }: Brief): Previous | undefined {
  const turn = history.findLast(({ results }) => results.length > 0);
  const last = turn?.results.at(-1);
  const tool = last && tools.get(last.skill);
  if (!turn || !tool) return undefined;
  const calls = turn.results.filter(({ skill }) => skill === last.skill);
  // The gate takes a keyword call's destination for the requester's own, so it must be one that they have used.
  // A change that awaited approval will be shown again.
  const isShownAgain = tool.effect !== 'none' && !tool.no_effect_when;
  const isSeen = calls.every(
    ({ status }) => status === 'completed' || (status === 'awaiting approval' && isShownAgain),
  );
  if (tool.destinations?.length && !(turn.own && isSeen)) return undefined;
  const doubts = calls.length < turn.results.length ? [say('reading.lastStepOnly')] : [];
  const isWaiting = turn.own && last.status === 'awaiting approval';
  return {
    tool,
    inputs: calls.map(({ input }) => input),
    doubts,
    isWaiting,
    made: filesIn(calls.map(({ output }) => output)),
  };
}

/** "Make them 1000 wide" keeps what it does not change. "Chart units by product" starts afresh. */
export function carriedOn(choice: Choice, previous: Previous | undefined): Choice {
  if (!previous || !REFERS_BACK.test(choice.frame)) return choice;
  if (choice.tool !== previous.tool) {
    const doubts = previous.made.slice(0, 1).map(({ name }) => say('reading.myResult', { file: name }));
    return { ...choice, doubts: [...choice.doubts, ...doubts] };
  }
  const rest = strike(choice.rest, [...choice.rest.matchAll(SAME)].map(spanOf));
  return { ...choice, rest, bases: previous.inputs, doubts: [...choice.doubts, ...previous.doubts] };
}

/** The previous call, if the request changes something in it: by a pair, by "only", or by naming an option. */
export function byFollowUp(text: string, { tool, inputs, doubts }: Previous): Choice | undefined {
  const choice = narrowed(tool, text, inputs) ?? withOptions(blankChoice(tool, text));
  const hasPair = tokenize(text).some(({ name }) => name && parameterNamed(tool, name));
  const rest = strike(choice.rest, [...choice.rest.matchAll(SAME)].map(spanOf));
  if (!hasPair && Object.keys(choice.values).length === 0 && !/\b(?:same|again)\b/i.test(text)) return undefined;
  return { ...choice, rest, bases: inputs, doubts: [...choice.doubts, ...doubts] };
}

function narrowed(tool: Tool, text: string, [earlier = {}]: Input[]): Choice | undefined {
  const parameter = parameterNamed(tool, 'only');
  const reading = parameter && (readByPattern(NARROWING, text) ?? readByPattern(NARROWING_CHINESE, text));
  if (!reading) return undefined;
  const doubts = reading.loose.map(() => say('reading.loose', { name: parameter }));
  if (earlier[parameter] !== undefined) {
    doubts.push(say('reading.replaces', { name: parameter, value: JSON.stringify(earlier[parameter]) }));
  }
  return {
    tool,
    values: { [parameter]: reading.values.only },
    rest: strike(text, reading.read),
    frame: strike(text, reading.captured),
    doubts,
  };
}

/** Reads "as xlsx" and "as a pie chart": an option of one parameter, alone or opening one of the skill's keywords. */
export function withOptions(choice: Choice): Choice {
  const { tool, rest } = choice;
  const phrases = Object.entries(tool.input.properties ?? {}).flatMap(([name, { enum: options = [] }]) =>
    options.flatMap((option) => {
      const word = String(option).toLowerCase();
      const keywords = (tool.keywords ?? []).filter((keyword) => word && keyword.startsWith(word));
      return [word, ...keywords].map((phrase) => ({ name, option, phrase }));
    }),
  );
  phrases.sort((a, b) => b.phrase.length - a.phrase.length);

  const values: Input = {};
  const read: Span[] = [];
  for (const [start, from] of [...rest.matchAll(SWITCH)].map(spanOf)) {
    const follows = ({ phrase }: { phrase: string }): boolean =>
      rest.slice(from, from + phrase.length).toLowerCase() === phrase && !/\w/.test(rest.charAt(from + phrase.length));
    const [found, ...others] = phrases.filter(follows);
    if (!found || others.some(({ name }) => name !== found.name) || found.name in { ...values, ...choice.values })
      continue;
    values[found.name] = found.option;
    read.push([start, from + found.phrase.length]);
  }
  return { ...choice, values: { ...choice.values, ...values }, rest: strike(rest, read) };
}
