import { tokenize } from '../catalog/arguments/parse-words.ts';
import { parameterNamed } from '../catalog/arguments/repair.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import { list, say, type Words } from '../language/line.ts';
import { filesIn, mapFiles } from '../store/files/run-files.ts';
import { draftCall, explain, nominate } from './draft.ts';
import { type Choice, takesName } from './keyword-choice.ts';
import {
  filesPerCall,
  givenFiles,
  mentionsOf,
  newerFiles,
  ownFiles,
  takesFiles,
  withKeywordFiles,
} from './keyword-files.ts';
import { stepName } from './names.ts';
import { introduce } from './neighbours.ts';
import type { Brief, Nomination, Reading, Tool } from './planner.ts';
import { clip } from './summary.ts';
import { type Span, strike, unreadIn } from './unread.ts';

const MAX_CALLS_SHOWN = 5;

/** Makes a choice into calls, with the request's pairs and files, and notes all that they leave out. */
export function readingOf(brief: Brief, choice: Choice): Reading {
  const { tool, frame } = choice;
  // A pair inside captured text, as in `search logs for status=500`, stays there.
  const pairs = tokenize(brief.text).filter(
    ({ name, start }) => name && takesName(tool, name) && frame[start] === brief.text[start],
  );
  const typed: Record<string, string[]> = Object.create(null);
  for (const { name = '', value } of pairs) typed[name] = [...(typed[name] ?? []), value];
  const values = Object.entries(typed).map(([name, list]) => [name, list.length === 1 ? list[0] : list]);
  const pairSpans = pairs.map(({ start, end }): Span => [start, end]);
  const given = givenFiles(brief, strike(frame, pairSpans));

  const nominations: Nomination[] = [];
  const faults = new Map<string, Words>();
  const bases = given.length > 0 ? [withoutFiles(tool, choice.bases?.at(-1) ?? {})] : (choice.bases ?? [{}]);
  for (const base of bases) {
    const raw = overlay(tool, { ...base, ...choice.values }, Object.fromEntries(values));
    for (const files of filesPerCall(brief, tool, raw, given)) {
      const draft = draftCall(brief, tool, raw, (input) => withKeywordFiles(brief, tool, input, files));
      const taken = nominations.map(({ step }) => step);
      const nomination = nominate(draft, stepName(tool, taken));
      if (nomination) nominations.push(nomination);
      const fault = explain(draft.problems.filter(({ missing }) => !missing || !nomination));
      if (String(fault)) faults.set(String(fault), fault);
      if (!nomination) return { tool: tool.id, nominations: [], unread: [], doubts: [], faults: [...faults.values()] };
    }
  }

  const used = filesIn(nominations);
  const rest = strike(choice.rest, [...pairSpans, ...used.flatMap((file) => mentionsOf(frame, file))]);
  const meant = new Set(filesIn([ownFiles(brief), bases]).map(({ id }) => id));
  const unused = brief.files.filter((file) => !used.some(({ id }) => id === file.id));
  const borrowed = used.filter((file) => !meant.has(file.id) && mentionsOf(brief.text, file).length === 0);
  const doubts = [
    ...choice.doubts,
    ...(unused.length > 0 ? [say('reading.unused', { files: unused.map(({ name }) => name) })] : []),
    ...borrowed.map(({ name }) => say('reading.borrowed', { file: name })),
    ...newerFiles(brief, used).map(({ name }) => say('reading.newerFile', { file: name })),
    ...(brief.quoted?.length && used.length === 0 ? [say('reading.unusedQuote')] : []),
  ];
  return { tool: tool.id, nominations, unread: unreadIn(rest), doubts, faults: [...faults.values()] };
}

export function isWhole({ unread, doubts }: Reading): boolean {
  return unread.length === 0 && doubts.length === 0;
}

/** The parameters without which it cannot run. A sensitive one gets a form of its own. */
export function lacking({ nominations }: Reading, tool: Tool): string[] {
  return [...new Set(nominations.flatMap(({ askFor }) => askFor))].filter((name) => !tool.sensitive?.includes(name));
}

export function withoutFiles(tool: Tool, input: Input): Input {
  return Object.fromEntries(Object.entries(input).filter(([name]) => !takesFiles(tool, name)));
}

/** A change replaces a value under any of its names. */
function overlay(tool: Tool, input: Input, changes: Input): Input {
  const changed = new Set(Object.keys(changes).map((name) => parameterNamed(tool, name)));
  return { ...Object.fromEntries(Object.entries(input).filter(([name]) => !changed.has(name))), ...changes };
}

export function quoted(unread: string[]): string {
  return clip(unread.map((words) => `“${words}”`).join(', '), 400);
}

/** Plain text, with the doubts first, since a long message is cut at its end. */
export function describeReading(reading: Reading, tool: Tool, whyNoModel: Words): Words {
  const { nominations, unread, doubts, faults } = reading;
  const calls = nominations.slice(0, MAX_CALLS_SHOWN).flatMap(({ input }) =>
    Object.entries(mapFiles(input, ({ name }) => name) as Input)
      .map(([name, value]) => [name, JSON.stringify(value)] as const)
      .filter(([name, value]) => value !== JSON.stringify(tool.input.properties?.[name]?.default))
      .map(([name, value]) => `• ${name}: ${clip(value, 200)}`),
  );
  const lacks = lacking(reading, tool);
  return list('lines', [
    say('reading.question'),
    unread.length > 0 && say('reading.unread', { words: quoted(unread) }),
    ...doubts,
    ...faults,
    lacks.length > 0 && say('reading.lacks', { fields: list('and', lacks) }),
    say('reading.needsModel', { reason: whyNoModel }),
    `\n${introduce(tool)}`,
    ...new Set(calls),
    nominations.length > MAX_CALLS_SHOWN && say('reading.calls', { count: nominations.length }),
  ]);
}
