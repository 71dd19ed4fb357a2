import { say, type Words } from '../language/line.ts';
import { byFollowUp, carriedOn, type Previous, withOptions } from './follow-up.ts';
import { blankChoice, byGuess, byName, byOwnWords, byPatterns, type Choice, toolsInOrder } from './keyword-choice.ts';
import { closeCall, toolsOn } from './neighbours.ts';
import type { Brief, Reading, Tool } from './planner.ts';
import { isWhole, lacking, readingOf } from './reading.ts';
import { isCorrection } from './stock-phrases.ts';

/** The reading that accounts for the whole request, or else the best that there is. Undefined if nothing is near. */
export function readRequest(brief: Brief, before: Previous | undefined): Reading | undefined {
  const { text } = brief;
  // With a file attached, "it" is that file.
  const previous = before && brief.files.length > 0 ? { ...before, made: [] } : before;
  const tools = toolsInOrder(brief);
  const listed = toolsOn(brief.shortlist, brief.tools);
  const read = (choices: (Choice | undefined)[]): Reading[] =>
    choices.flatMap((choice) => (choice ? readingOf(brief, carriedOn(choice, previous)) : []));

  const named = byName(text, tools);
  const asNamed = named && readAs(brief, named, previous);
  const choices = byPatterns(text, tools);
  // In "run weekly_report every Monday", the name is another tool's argument.
  const { template } = named?.tool ?? {};
  const isArgument = template && choices.some(({ values }) => Object.values(values).includes(template));
  if (named?.isFirst && !isArgument) return asNamed;
  const matched = read(choices);
  const repeated = read([previous && byFollowUp(text, previous)]);
  const kinds = [matched, asNamed ? [asNamed] : [], repeated, read(byOwnWords(text, listed))];
  // What only changes the previous call is no new request, even if it sounds like one.
  const whole = [repeated, ...kinds].map((kind) => kind.filter(isWhole)).find((kind) => kind.length > 0);
  if (whole) return soleOf(whole, brief);

  const spelledOut = withFileNamed(brief);
  const asSpelled =
    spelledOut &&
    byPatterns(spelledOut.text, tools)
      .map((it) => readingOf(spelledOut, it))
      .filter(isWhole);
  if (asSpelled?.length) return soleOf(asSpelled, brief);

  const waiting = previous?.isWaiting && isCorrection(text) ? [asChangeOf(text, previous)] : [];
  const partial = [...kinds, read(waiting)].map(mostRead).find(Boolean);
  const [best] = listed;
  if (partial || !best || !brief.shortlist.fits) return partial;
  const rival = closeCall(brief.shortlist, brief.tools)?.[1];
  const guess = withOptions(byGuess(text, best));
  return read([{ ...guess, doubts: [...guess.doubts, ...(rival ? [rivalry(rival.id)] : [])] }])[0];
}

/** The request, read for a skill that the requester has named. */
export function readAs(brief: Brief, named: Choice, previous?: Previous): Reading {
  const choices = [
    ...byPatterns(brief.text, [named.tool]),
    ...byOwnWords(named.rest, [named.tool]).map((it) => ({ ...it, frame: brief.text })),
    named,
  ];
  const readings = choices.map((choice) => readingOf(brief, carriedOn(choice, previous)));
  return readings.find(isWhole) ?? (mostRead(readings) as Reading);
}

/** With one attachment, "summarise this" says as much as "summarise sales.xlsx", which a pattern can tell from a PDF. */
function withFileNamed(brief: Brief): Brief | undefined {
  const [file, another] = brief.files;
  const text = file && !another && brief.text.replace(/\bthis(?: file)?(?=[.?!]?$)/i, () => file.name);
  return text && text !== brief.text ? { ...brief, text } : undefined;
}

function asChangeOf(text: string, { tool, inputs }: Previous): Choice {
  return {
    ...blankChoice(tool, text),
    bases: inputs,
    doubts: [say('reading.waitingCall')],
  };
}

function mostRead(readings: Reading[]): Reading | undefined {
  const left = ({ unread }: Reading): number => unread.join('').length;
  return readings.toSorted((a, b) => left(a) - left(b))[0];
}

/** Two skills that both account for a request are two readings of it, unless only one of them could run. */
function soleOf(readings: Reading[], { tools }: Brief): Reading {
  const ready = readings.filter(
    (it) => it.nominations.length > 0 && lacking(it, tools.get(it.tool) as Tool).length === 0,
  );
  const [first, ...others] = (ready.length > 0 ? ready : readings) as [Reading, ...Reading[]];
  const rival = others.find(({ tool }) => tool !== first.tool);
  return rival ? { ...first, doubts: [rivalry(rival.tool)] } : first;
}

function rivalry(id: string): Words {
  return say('reading.rival', { skill: id });
}
