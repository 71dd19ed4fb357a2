import { assignFiles, unsetFileParameters } from '../catalog/arguments/assign-files.ts';
import { fileArity, type Input } from '../catalog/registry/json-schema.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import { filesIn } from '../store/files/run-files.ts';
import type { Brief, Tool } from './planner.ts';
import { type Span, spanOf } from './unread.ts';

const POINTS_AT_ATTACHMENTS = /\b(?:this|these|attached)\b|这/i;

/** The files that these words name, and the attachments, unless the words pass them over. */
export function givenFiles(brief: Brief, words: string): FileRef[] {
  const known = knownFiles(brief);
  const named = known.filter((file) => mentions(words, file) && known.find(({ name }) => name === file.name) === file);
  const isOnlyNamed = named.length > 0 && !POINTS_AT_ATTACHMENTS.test(words);
  const files = isOnlyNamed ? named : [...new Set([...brief.files, ...named])];
  // In "join a.csv with b.csv", the words give the order, and the order of uploading does not.
  const placeOf = (file: FileRef): number => mentionsOf(words, file)[0]?.[0] ?? 0;
  return files.every((file) => mentions(words, file)) ? files.toSorted((a, b) => placeOf(a) - placeOf(b)) : files;
}

/** Several files for a skill that takes one make several calls, unless the request names some of them. */
export function filesPerCall({ text }: Brief, tool: Tool, input: Input, given: FileRef[]): FileRef[][] {
  const [parameter, another] = unsetFileParameters(tool.input, input);
  if (!parameter || another || parameter.many || tool.template) return [given];
  const suitable = given.filter(parameter.accepts);
  const mentioned = suitable.filter((file) => mentions(text, file));
  const chosen = mentioned.length > 0 ? mentioned : suitable;
  return chosen.length > 0 ? chosen.map((file) => [file]) : [given];
}

/** Resolves files that are given by name, then fills the rest from the given files, or else from the thread. */
export function withKeywordFiles(brief: Brief, tool: Tool, values: Input, given: FileRef[]): Input {
  const known = knownFiles(brief);
  const byName = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(byName) : (known.find(({ name }) => name === value) ?? value);
  const named = Object.entries(values).map(([name, value]) => [name, takesFiles(tool, name) ? byName(value) : value]);
  const input = assignFiles(tool.input, Object.fromEntries(named), given);

  for (const { name, many, required, accepts } of unsetFileParameters(tool.input, input)) {
    if (!required) continue;
    const isFree = (file: FileRef): boolean => !filesIn(input).some(({ id }) => id === file.id);
    const suitable = threadFiles(brief).map((files) => files.filter((file) => accepts(file) && isFree(file)));
    const mentioned = suitable.flat().find((file) => mentions(brief.text, file));
    const earlier = mentioned ? [mentioned] : suitable.find((files) => files.length > 0);
    // A file with an unexpected name is still what the requester means, and the skill says best what is wrong.
    const files = given.some(isFree) || brief.files.length > 0 ? given.filter(isFree) : (earlier ?? []);
    if (files.length === 1 || (many && files.length > 0)) input[name] = many ? files : files[0];
  }
  return input;
}

export function takesFiles(tool: Tool, parameter: string): boolean {
  return fileArity(tool.input.properties?.[parameter]) !== undefined;
}

/** What the requester has brought to the thread, or has named in it. */
export function ownFiles({ files, history }: Brief): FileRef[][] {
  const earlier = history.filter(({ own }) => own).toReversed();
  const brought = new Set(earlier.flatMap((turn) => turn.files.map(({ id }) => id)));
  const groups = earlier.flatMap((turn) => {
    const used = new Map(filesIn(turn.results.map(({ input }) => input)).map((file) => [file.id, file]));
    return [turn.files, [...used.values()].filter((file) => brought.has(file.id) || mentions(turn.text, file))];
  });
  return [files, ...groups];
}

/** What has been posted in the thread since, where "this" was taken to mean an older file. */
export function newerFiles({ text, files, history }: Brief, used: FileRef[]): FileRef[] {
  const isAssumed = (file: FileRef): boolean => !files.some(({ id }) => id === file.id) && !mentions(text, file);
  const assumed = new Set(used.filter(isAssumed).map(({ id }) => id));
  const last = history.findLastIndex((turn) => filesIn(turn).some(({ id }) => assumed.has(id)));
  return last < 0 ? [] : history.slice(last + 1).flatMap((turn) => (turn.remarkIn ? turn.files : []));
}

/** In the groups in which they came: the requester's own, then other people's, then the bot's, each newest first. */
function threadFiles(brief: Brief): FileRef[][] {
  const turns = brief.history.toReversed();
  return [
    ...ownFiles(brief).slice(1),
    ...turns.map(({ files }) => files),
    ...turns.flatMap(({ results }) => results.map(({ output }) => filesIn(output)).reverse()),
  ];
}

function knownFiles(brief: Brief): FileRef[] {
  return [...new Map([...brief.files, ...threadFiles(brief).flat()].map((file) => [file.id, file])).values()];
}

export function mentions(text: string, file: Pick<FileRef, 'name'>): boolean {
  return mentionsOf(text, file).length > 0;
}

/** Where a text names a file. macOS decomposes the accents in a name, and people type them composed. */
export function mentionsOf(text: string, { name }: Pick<FileRef, 'name'>): Span[] {
  const literal = name.normalize().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return [...text.matchAll(new RegExp(`(?<![\\w./-])${literal}(?!\\.?\\w)`, 'gi'))].map(spanOf);
}
