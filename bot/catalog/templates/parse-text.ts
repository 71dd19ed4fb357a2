import { type ForTag, IfTag, Output, type Template, Value } from 'liquidjs';
import { liquid } from './liquid.ts';

/** One value with its filters. */
export interface Expression {
  kind: 'expression';
  value: Value;
  /** As the author wrote it, or the tag that holds it. */
  written: string;
  /** Such as `['steps', 'find', 'output']`. */
  paths: unknown[][];
  /** If it is a loop's list: what each item is called. */
  itemName?: string;
}

export interface Loop {
  kind: 'loop';
  variable: string;
  list: Expression;
  body: Part[];
  otherwise: Part[];
}

export interface Choice {
  kind: 'choice';
  branches: { test: Expression; body: Part[] }[];
  otherwise: Part[];
}

/** The author's own words, and what stands between them. */
export type Part = string | Expression | Loop | Choice;

const MAX_TAG_DEPTH = 8;
/** A tag that has a line to itself leaves no blank line behind. */
const LONE_TAG = /^[ \t]*(\{%(?:(?!%\}).)*%\})[ \t]*\n/gm;

const parsed = new Map<string, Part[]>();

export function hasExpressions(text: string): boolean {
  return text.includes('{{') || (text.includes('{%') && (text.includes('%}') || /\{%-? *(for|if) /.test(text)));
}

/** Throws on bad syntax. */
export function parse(text: string): Part[] {
  if (!hasExpressions(text)) return [text];
  const parts = parsed.get(text) ?? partsOf(liquid.parse(text.replace(LONE_TAG, '$1')), 0);
  parsed.set(text, parts);
  return parts;
}

/** Each expression, however deep in tags, with the loops around it from the outermost in. */
export function expressionsOf(parts: Part[], loops: Loop[] = []): [Expression, Loop[]][] {
  return parts.flatMap((part): [Expression, Loop[]][] => {
    if (typeof part === 'string') return [];
    if (part.kind === 'expression') return [[part, loops]];
    if (part.kind === 'loop')
      return [[part.list, loops], ...expressionsOf([...part.body, ...part.otherwise], [...loops, part])];
    return expressionsOf([...part.branches.flatMap(({ test, body }) => [test, ...body]), ...part.otherwise], loops);
  });
}

function partsOf(templates: Template[], depth: number): Part[] {
  if (depth > MAX_TAG_DEPTH) throw new Error(`tags are more than ${MAX_TAG_DEPTH} deep`);
  const inner = (body: Template[] = []): Part[] => partsOf(body, depth + 1);
  return templates.map((template): Part => {
    const written = template.token.getText();
    if (template instanceof Output) return expressionOf(template.value, written);
    if (template instanceof IfTag) {
      const branches = template.branches.map((it) => ({
        test: expressionOf(it.value, written),
        body: inner(it.templates),
      }));
      return { kind: 'choice', branches, otherwise: inner(template.elseTemplates) };
    }
    if ('str' in template) return String(template.str);
    const loop = template as ForTag;
    const list = { ...expressionOf(new Value(listOf(loop), liquid), written), itemName: loop.variable };
    return {
      kind: 'loop',
      variable: loop.variable,
      list,
      body: inner(loop.templates),
      otherwise: inner(loop.elseTemplates),
    };
  });
}

function expressionOf(value: Value, written: string): Expression {
  const holder = { arguments: () => [value] } as unknown as Template;
  return { kind: 'expression', value, written, paths: liquid.globalVariableSegmentsSync([holder]) };
}

/** Liquid passes over whatever follows the list, a filter included, so that a loop would go through too much. */
function listOf({ collection, token }: ForTag): string {
  const rest = token.input.slice(collection.end, token.contentRange[1]).trim();
  const limit = /^limit: *(\d+)$/.exec(rest)?.[1];
  if (rest && !limit) {
    throw new Error(
      `only limit: N may follow the list in ${token.getText()}. Put a list and its filters in parentheses`,
    );
  }
  return limit ? `${collection.getText()} | slice: 0, ${limit}` : collection.getText();
}
