import type { FileRef } from '../skill-api/protocol.ts';
import { asFunction, askFunction, readFunction, searchFunction } from './function-tools.ts';
import { instructions } from './instructions.ts';
import { earlierStep } from './known-results.ts';
import { estimateTokens, type Message, type Prompt } from './model/model.ts';
import { wireParameters } from './model/wire-schema.ts';
import { toolsOn } from './neighbours.ts';
import type { EarlierRun, StepResult, Tool } from './planner.ts';
import { withoutSensitive } from './sensitive.ts';
import { clip, summarize } from './summary.ts';
import { type Entry, type Planning, transcriptOf } from './transcript.ts';
import { hideTypedSecrets } from './typed-secrets.ts';

const MAX_TOOLS = 24;
const RESULT_CHARACTERS = 1500;
const OLD_RESULT_CHARACTERS = 400;
const OLD_TEXT_CHARACTERS = 2000;

/**
 * The prompt that fits the budget, or undefined if not even the request does. It gives up the oldest turns first,
 * then the detail of results, then the least likely skills, which a search brings back.
 */
export function buildPrompt(planning: Planning, budgetTokens: number): Prompt | undefined {
  const offered = offeredTools(planning);
  const sizes = [
    { tools: offered.length, characters: RESULT_CHARACTERS },
    ...offered.map((_, dropped) => ({ tools: offered.length - dropped, characters: OLD_RESULT_CHARACTERS })),
  ];
  for (const { tools, characters } of sizes) {
    const prompt = currentRequest(planning, offered.slice(0, tools), characters);
    const spare = budgetTokens - estimateTokens(prompt);
    if (spare >= 0) return { ...prompt, messages: [...latestTurns(planning, spare), ...prompt.messages] };
  }
  return undefined;
}

/** The most wanted first. */
function offeredTools({ brief, transcript }: Planning): Tool[] {
  const found = [...brief.rounds.map(transcriptOf), transcript].toReversed().flatMap((it) => it.found);
  const used = [...Object.values(brief.results), ...(brief.history.at(-1)?.results ?? [])].map(({ skill }) => skill);
  const byId = (ids: string[]): Tool[] => ids.flatMap((id) => brief.tools.get(id) ?? []);
  return [...new Set([...byId(found), ...toolsOn(brief.shortlist, brief.tools), ...byId(used)])].slice(0, MAX_TOOLS);
}

function currentRequest(planning: Planning, offered: Tool[], characters: number): Prompt {
  const { brief, known, names, transcript } = planning;
  const transcripts = [...brief.rounds.map(transcriptOf), transcript];
  const exchanges = transcripts.flatMap(({ entries }, round) =>
    entries.map((entry) => messageOf(planning, entry, round, characters)),
  );
  const functions = [...offered.map((tool) => asFunction(tool, names)), askFunction, searchFunction];
  if (known.results.size > 0) functions.push(readFunction);
  return {
    system: instructions(brief, offered, names),
    messages: [{ role: 'user', text: typed(planning, brief.text, brief.files) }, ...exchanges],
    tools: functions.map((it) => ({ ...it, parameters: wireParameters(it.parameters) })),
  };
}

function messageOf(planning: Planning, entry: Entry, round: number, characters: number): Message {
  if (entry.role === 'step') {
    const result = planning.brief.results[entry.step];
    const report = result
      ? reportOf(planning, entry.step, result, characters)
      : { step: entry.step, status: 'skipped' };
    return { role: 'tool', callId: entry.callId, text: JSON.stringify(report) };
  }
  // Where results have to shrink, the pages that were read before the latest go too.
  const isOldLookup = entry.role === 'tool' && entry !== planning.transcript.entries.at(-1);
  if (isOldLookup && characters < RESULT_CHARACTERS && entry.text.length > characters) {
    return { ...entry, text: '… left out for lack of room' };
  }
  if (entry.role !== 'reply') return entry;
  const reply = planning.brief.replies[round];
  const text = reply ? `The requester replied: ${typed(planning, reply.text, reply.files)}` : 'There was no reply.';
  return { role: 'tool', callId: entry.callId, text };
}

/** JSON keeps a skill's text inside its quotes, where it cannot pose as anything but data. */
function reportOf({ brief, known }: Planning, step: string, result: StepResult, characters: number): object {
  const { status, message, output, skill } = result;
  if (result.private) {
    const fields = Object.keys(brief.tools.get(skill)?.output?.properties ?? {});
    return { step, status, private: 'The requester sees this result. You can only pass it on by reference.', fields };
  }
  return { step, status, data: { message: clip(message, characters), output: summarize(output, characters, known) } };
}

function typed(planning: Planning, text: string, files: FileRef[]): string {
  const shown = hideTypedSecrets(text, [...planning.brief.tools.values()]) || '(no text)';
  return files.length > 0 ? `${shown}\n\nAttached files: ${JSON.stringify(files.map(planning.known.nameOf))}` : shown;
}

function latestTurns(planning: Planning, budgetTokens: number): Message[] {
  const kept: Message[] = [];
  let spare = budgetTokens;
  for (const [index, turn] of [...planning.brief.history.entries()].reverse()) {
    const messages = turnMessages(planning, turn, index);
    spare -= estimateTokens(messages);
    if (spare < 0) break;
    kept.unshift(...messages);
  }
  return kept;
}

function turnMessages(planning: Planning, turn: EarlierRun, at: number): Message[] {
  const { brief, known } = planning;
  // An input may hold a private result that was passed on by reference.
  const showInputs = !brief.history.slice(0, at + 1).some(({ results }) => results.some((result) => result.private));
  const steps = turn.results.map((result, index) => {
    const tool = brief.tools.get(result.skill);
    const input = tool && showInputs ? withoutSensitive(tool, result.input) : undefined;
    const report = reportOf(planning, earlierStep(at, index), result, OLD_RESULT_CHARACTERS);
    return { skill: tool && planning.names.of(tool), input: summarize(input, OLD_RESULT_CHARACTERS, known), ...report };
  });
  const written = typed(planning, clip(turn.text, OLD_TEXT_CHARACTERS), turn.files);
  const lines = [turn.own ? written : `Someone else wrote: ${JSON.stringify({ data: written })}`];
  if (steps.length > 0) lines.push(`Steps that ran for this: ${JSON.stringify(steps.slice(-12))}`);
  return [
    { role: 'user', text: lines.join('\n\n') },
    { role: 'assistant', text: clip(turn.answer, OLD_TEXT_CHARACTERS) || '(no answer shown)' },
  ];
}
