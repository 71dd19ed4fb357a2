import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import type { Problem } from '../registry/registry.ts';
import { type TemplateFile, templateFileSchema } from './file-schema.ts';

/** A place in a template's file, such as `['steps', 0, 'input', 'to']`. */
export type Place = PropertyKey[];

/** Notes a problem without throwing. A message that is costly to word is a function, called only if it will be shown. */
export type Report = (place: Place, message: string | (() => string), isWarning?: true) => void;

export interface ReadFile {
  /** The name that the file gives, even if it is broken. */
  name?: string;
  /** Absent if the YAML or its shape is wrong. */
  content?: TemplateFile;
  problems: Problem[];
  /** What is surely a slip, but does not stop it from loading. */
  warnings?: Problem[];
  /** Adds to one of those. */
  report: Report;
}

/** Past this, more problems help nobody. */
const MAX_PROBLEMS = 20;

const QUOTE_IT = 'Put quotes around a value that holds {{ }}, or YAML reads the braces as a map.';

export function readTemplateFile(file: string, text: string): ReadFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  const report: Report = (place, wording, isWarning) => {
    if (problems.length >= MAX_PROBLEMS) return;
    const message = typeof wording === 'string' ? wording : wording();
    (isWarning ? warnings : problems).push({
      file,
      line: lineAt(offsetOf(document, place)),
      field: place.join('.') || undefined,
      message,
    });
  };
  const given = isMap(document.contents) ? document.get('template') : undefined;
  const result = { name: typeof given === 'string' ? given : undefined, problems, warnings, report };

  // Later YAML errors mostly follow from the first.
  const [error] = document.errors;
  const unquoted = unquotedExpression(document, text);
  if (unquoted !== undefined) problems.push({ file, line: lineAt(unquoted), message: QUOTE_IT });
  else if (error) {
    const line = lineAt(error.pos[0]);
    const hint = text.split('\n')[line - 1]?.match(/\{[{%]/) ? ` ${QUOTE_IT}` : '';
    const cause = error.code === 'MULTIPLE_DOCS' ? 'a file holds one template' : error.message;
    problems.push({ file, line, message: `This is not valid YAML: ${cause}.${hint}` });
  }
  if (problems.length > 0) return result;

  const parsed = templateFileSchema.safeParse(document.toJS() ?? {}, { error: wordIssue });
  for (const issue of parsed.error?.issues ?? []) {
    report([...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])], issue.message);
  }
  return { ...result, content: parsed.data };
}

const KINDS: Record<string, string> = {
  string: 'text',
  array: 'a list',
  object: 'a map',
  record: 'a map',
  int: 'a whole number',
  boolean: 'true or false',
};

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}.`;
  if (issue.code === 'too_small' && issue.origin !== 'number') return 'must not be empty.';
  if (issue.code === 'invalid_union') return 'must be text.';
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is required.' : `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}.`;
}

function unquotedExpression(document: Document, text: string): number | undefined {
  let found: number | undefined;
  visit(document, {
    Map(_key, { range }) {
      if (range && text.startsWith('{{', range[0])) found ??= range[0];
    },
  });
  return found;
}

/** Where a place is written, or else the nearest place around it. */
export function offsetOf(document: Document, place: Place): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of place) {
    const pair = isMap(node) ? node.items.find((it) => isScalar(it.key) && it.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
