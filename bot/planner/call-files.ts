import { assignFiles, unsetFileParameters } from '../catalog/arguments/assign-files.ts';
import type { Problem } from '../catalog/arguments/validate.ts';
import type { Input, JsonSchema } from '../catalog/registry/json-schema.ts';
import { isRecord } from '../is-record.ts';
import { filesIn, isFileRef } from '../store/files/run-files.ts';
import type { Marks } from './blanks.ts';
import { attachments, type Known } from './known-results.ts';
import type { Brief, Tool } from './planner.ts';
import { BadCall } from './references.ts';

export const BY_NAME = 'Give a file by its name.';

/** Puts files in place of the names that a model gave, and fills in those that it left out, if the choice is clear. */
export function withModelFiles(brief: Brief, tool: Tool, input: Input, lookup: Lookup): Input {
  const named = resolveFileNames(tool.input, input, '', lookup);
  return fillOmittedFiles(brief, lookup.known, tool, isRecord(named) ? named : input, lookup.problems);
}

interface Lookup {
  known: Known;
  problems: Problem[];
  marks: Marks;
}

function resolveFileNames(schema: JsonSchema, value: unknown, field: string, lookup: Lookup): unknown {
  if (isFileRef(value) || (typeof value === 'string' && lookup.marks.areIn(value))) return value;
  const form = schema.anyOf?.find((branch) => branch.type !== 'null') ?? schema;
  if (form.format === 'file' && typeof value === 'string') return fileNamed(value, field, lookup);
  if (form.format === 'file' && isRecord(value)) throw new BadCall(BY_NAME);
  const within = (child: JsonSchema | undefined, item: unknown, key: string | number): unknown =>
    child ? resolveFileNames(child, item, field ? `${field}.${key}` : String(key), lookup) : item;
  if (Array.isArray(value)) return value.map((item, index) => within(form.items, item, index));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, within(form.properties?.[key], item, key)]),
  );
}

function fileNamed(name: string, field: string, { known, problems }: Lookup): unknown {
  // macOS decomposes accents in file names, and a model writes them composed.
  const fold = (text: string): string => text.normalize().toLowerCase().trim();
  const alike = [...known.files].filter(([own]) => fold(own) === fold(name));
  const file = known.files.get(name) ?? (alike.length === 1 ? alike[0]?.[1] : undefined);
  if (!file) problems.push({ field, message: `${field} names no file here. ${choices(known)}`, missing: false });
  return file ?? name;
}

/** An optional file comes only from the request itself. A required one comes from anywhere, if just one suits. */
function fillOmittedFiles(brief: Brief, known: Known, tool: Tool, given: Input, problems: Problem[]): Input {
  const hasRun = Object.keys(brief.results).length > 0;
  const input = hasRun ? { ...given } : withClearAttachments(brief, tool, given);
  for (const { name, many, required, accepts } of unsetFileParameters(tool.input, input)) {
    if (!required) continue;
    const used = new Set(filesIn(input).map(({ id }) => id));
    const [file, rival] = [...known.files.values()].filter((it) => accepts(it) && !used.has(it.id));
    // With something unsuitable attached, an older file is not what the requester means.
    const isStale = brief.files.length > 0 && !hasRun;
    if (file && !rival && !isStale) input[name] = many ? [file] : file;
    else if (file) problems.push({ field: name, message: `${name} is required. ${choices(known)}`, missing: true });
  }
  return input;
}

/** The model has to say where order would decide which file goes where, or whether any file is wanted at all. */
function withClearAttachments(brief: Brief, tool: Tool, given: Input): Input {
  const files = attachments(brief);
  const reversed = assignFiles(tool.input, given, files.toReversed());
  const assigned = Object.entries(assignFiles(tool.input, given, files));
  const unasked = unsetFileParameters(tool.input, given).filter(({ required, takesAny }) => takesAny && !required);
  const isClear = ([name, value]: [string, unknown]): boolean =>
    !unasked.some((it) => it.name === name) && (!isFileRef(value) || value === reversed[name]);
  return Object.fromEntries(assigned.filter(isClear));
}

function choices({ files }: Known): string {
  return files.size > 0 ? `The files are ${JSON.stringify([...files.keys()].slice(0, 30))}.` : 'None is attached.';
}
