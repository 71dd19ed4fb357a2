import { type Token, tokenize } from '../catalog/arguments/parse-words.ts';
import { parameterNamed } from '../catalog/arguments/repair.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import { say, type Words } from '../language/line.ts';
import { takesFiles } from './keyword-files.ts';
import { shortName } from './names.ts';
import { firstSentence, toolsOn } from './neighbours.ts';
import { readByPattern } from './pattern-reading.ts';
import type { Brief, Tool } from './planner.ts';
import { MAX_PATTERN_CHARACTERS, matchingPatterns } from './router/patterns.ts';
import { termsOf } from './router/terms.ts';
import { type Span, strike, tellingWords } from './unread.ts';

const POLITE_OPENING = /^(?:(?:please|(?:can|could|would) you|hi|hey|ok|and|now)[ ,]+|请|麻烦|帮我)*/i;
const POLITE_CLOSING = /(?:,? (?:please|thanks|thank you)|，?谢谢)?[.?!。？！]?$/i;

/** One way to read a request's words. Its `name=value` pairs and its files come later. */
export interface Choice {
  tool: Tool;
  values: Input;
  /** The request, with what has been read struck out. */
  rest: string;
  /** The request, with only the values struck out. */
  frame: string;
  /** The inputs of the earlier calls that this repeats. */
  bases?: Input[];
  /** Why it may be wrong even if every word is read. */
  doubts: Words[];
}

/** The shortlist first. */
export function toolsInOrder({ shortlist, tools }: Brief): Tool[] {
  return [...new Set([...toolsOn(shortlist, tools), ...tools.values()])];
}

export function blankChoice(tool: Tool, text: string): Choice {
  return { tool, values: {}, rest: text, frame: text, doubts: [] };
}

/** A skill that is named by its id, or by a name that cannot be an ordinary word. */
export function byName(text: string, tools: Tool[]): (Choice & { isFirst: boolean }) | undefined {
  const bare = ({ value }: Token): string => value.replace(/^`|[`:,.?]{1,2}$/g, '').toLowerCase();
  const names = new Set(tools.flatMap(({ id }) => [id, shortName(id)]).filter((name) => /[._]/.test(name)));
  for (const token of tokenize(text).filter((it) => !it.name && names.has(bare(it)))) {
    const [tool, another] = tools.filter(({ id }) => [id, shortName(id)].includes(bare(token)));
    if (!tool || another) continue;
    const isFirst = tellingWords(text.slice(0, token.start)).length === 0;
    return { ...blankChoice(tool, text), rest: strike(text, [[token.start, token.end]]), isFirst };
  }
  return undefined;
}

/** A choice for each pattern that matches the request, less the skill's own pairs at its end. */
export function byPatterns(text: string, tools: Tool[]): Choice[] {
  if (text.length > MAX_PATTERN_CHARACTERS) return [];
  const tokens = tokenize(text);
  const endFor = (tool: Tool): number => tokens.findLast(({ name }) => !name || !takesName(tool, name))?.end ?? 0;
  const withPatterns = tools.filter(({ patterns }) => patterns?.length);
  const ends = withPatterns.map(endFor);
  return [...new Set(ends)].flatMap((end) => {
    const group = withPatterns.filter((_, at) => ends[at] === end);
    const whole = text.slice(0, end);
    const start = POLITE_OPENING.exec(whole)?.[0].length ?? 0;
    const plain = whole.slice(start).replace(POLITE_CLOSING, '');
    const asTyped = matchesIn(text, [0, end], group);
    const others = plain === whole ? [] : group.filter((tool) => !asTyped.some((choice) => choice.tool === tool));
    return [...asTyped, ...matchesIn(text, [start, start + plain.length], others)];
  });
}

function matchesIn(text: string, [from, to]: Span, tools: Tool[]): Choice[] {
  const part = text.slice(from, to);
  const matched = matchingPatterns(
    tools.flatMap(({ patterns = [] }) => patterns),
    part,
  );
  const without = (spans: Span[]): string => text.slice(0, from) + strike(part, spans) + text.slice(to);
  return tools.flatMap((tool) =>
    (tool.patterns ?? []).flatMap((pattern) => {
      const reading = matched.has(pattern) ? readByPattern(pattern, part) : undefined;
      if (!reading) return [];
      const doubts = reading.loose.map((name) => say('reading.loose', { name }));
      return { tool, values: reading.values, rest: without(reading.read), frame: without(reading.captured), doubts };
    }),
  );
}

/** The skills whose own name or opening sentence the request repeats. An example counts if it can hold no value. */
export function byOwnWords(text: string, tools: Tool[]): Choice[] {
  const words = tokenize(text).filter(({ name }) => !name);
  const gist = (phrase: string): string => termsOf(tellingWords(phrase).join(' ')).join(' ');
  const asked = gist(words.map(({ value }) => value).join(' '));
  const says = (tool: Tool): boolean => {
    const { properties = {}, required = [] } = tool.input;
    const hasOptions = Object.keys(properties).some((name) => !required.includes(name) && !takesFiles(tool, name));
    const examples = hasOptions || required.some((name) => !takesFiles(tool, name)) ? [] : (tool.examples ?? []);
    const phrases = [shortName(tool.id).replaceAll('_', ' '), firstSentence(tool), ...examples];
    return phrases.some((phrase) => gist(phrase) === asked);
  };
  const spans = words.map(({ start, end }): Span => [start, end]);
  return asked ? tools.filter(says).map((tool) => ({ ...blankChoice(tool, text), rest: strike(text, spans) })) : [];
}

/** A skill that only topped the shortlist. What it may be given is plain from a parameter's name. */
export function byGuess(text: string, tool: Tool): Choice {
  const offers: Input = { query: text, question: text, url: /https?:\/\/[!-~]*[\w/=]/.exec(text)?.[0] };
  const values = Object.entries(offers).filter(([name, value]) => value && tool.input.required?.includes(name));
  return { ...blankChoice(tool, text), values: Object.fromEntries(values), doubts: [say('reading.onlyNearest')] };
}

/** Whether `name=` is an argument for this skill. Some take any name. */
export function takesName(tool: Tool, name: string): boolean {
  const { properties, additionalProperties, patternProperties } = tool.input;
  return Boolean(parameterNamed(tool, name) ?? additionalProperties ?? patternProperties ?? !properties);
}
