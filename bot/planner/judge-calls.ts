import { isDeepStrictEqual } from 'node:util';
import { parseJson } from '../catalog/arguments/coerce.ts';
import { repairArguments } from '../catalog/arguments/repair.ts';
import { validate } from '../catalog/arguments/validate.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import { isRecord } from '../is-record.ts';
import { type Draft, explain, nominate } from './draft.ts';
import { askFunction, ownFunctions, searchFunction, withdrawFunction } from './function-tools.ts';
import { openPage, searchSkills } from './lookups.ts';
import type { Completion, ToolCall } from './model/model.ts';
import { draftModelCall } from './model-call.ts';
import { AFTER, ASK, READ, SEARCH, stepName } from './names.ts';
import type { Nomination, Round, Tool } from './planner.ts';
import { BadCall } from './references.ts';
import { withoutSensitive } from './sensitive.ts';
import { clip } from './summary.ts';
import type { Entry, Planning } from './transcript.ts';

const MAX_CALLS = 20;
export const REPEATED = 'This very call has just been made. Use its result, or give your answer.';
/** Told only what is wrong, a small model explains the fault and stops, or invents a value that passes. */
const TRY_AGAIN = `Correct the call and make it again. Never guess a value: leave out an optional one, and call ${ASK} for a required one.`;

const PLAN_AGAIN = 'This call is right, but another of the reply is not. Make them all again.';
const WAITS = new RegExp(String.raw`\{\{\s*steps\.|"${AFTER}"`);

/** What comes of one completion's calls. */
export type JudgedCalls = Pick<Round, 'nominations' | 'rejections' | 'question' | 'withdraws'>;

interface CallReview extends Planning {
  verdict: JudgedCalls;
  completion: Completion;
  /** Invalid arguments go to the requester's form now, instead of back to the model. */
  lastTry: boolean;
}

/** Adds the calls to the transcript, each with its result or a place for it, since servers refuse a call without. */
export async function judgeCalls(planning: Planning, completion: Completion, lastTry: boolean): Promise<JudgedCalls> {
  const verdict: JudgedCalls = { nominations: [], rejections: [] };
  const calls = completion.calls.slice(0, MAX_CALLS + 1);
  const { entries } = planning.transcript;
  entries.push({
    role: 'assistant',
    text: clip(completion.text, 1000),
    calls: calls.map((it) => echo(planning, it)),
    reasoning: completion.reasoning,
  });
  for (const [index, call] of calls.entries()) {
    try {
      if (index === MAX_CALLS) throw new BadCall(`Only the first ${MAX_CALLS} calls were taken. Make the rest next.`);
      entries.push(await judge({ ...planning, verdict, completion, lastTry }, call));
    } catch (error) {
      if (!(error instanceof BadCall)) throw error;
      const message = clip(error.message, 1500);
      verdict.rejections.push({ tool: planning.names.find(call.name)?.id ?? safeName(call), error: message });
      entries.push(notRun(call.id, message));
    }
  }
  const isPlan = calls.some((call) => WAITS.test(call.arguments));
  if (isPlan && !lastTry && verdict.rejections.some(({ error }) => error !== REPEATED)) withdraw(planning, verdict);
  return verdict;
}

/** Half a plan is not worth an approval. */
function withdraw({ transcript }: Planning, verdict: JudgedCalls): void {
  const steps = verdict.nominations.splice(0).map(({ step }) => step);
  transcript.derived = transcript.derived.filter((step) => !steps.includes(step));
  for (const [at, entry] of transcript.entries.entries()) {
    if (entry.role === 'step') transcript.entries[at] = notRun(entry.callId, PLAN_AGAIN);
  }
}

function notRun(callId: string, error: string): Entry {
  return { role: 'tool', callId, text: JSON.stringify({ status: 'not run', error }) };
}

/** The call as later prompts repeat it. A bad name or broken JSON there would fail every one of them. */
function echo({ names }: Planning, call: ToolCall): ToolCall {
  const tool = names.find(call.name);
  const input = argumentsOf(call) ?? {};
  const name = tool && call.name !== safeName(call) ? names.of(tool) : safeName(call);
  return { ...call, name, arguments: JSON.stringify(tool ? withoutSensitive(tool, input) : input) };
}

function safeName({ name }: ToolCall): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
}

function argumentsOf(call: ToolCall): Input | undefined {
  const parsed = parseJson(call.arguments);
  // Some models encode their arguments twice.
  const input = typeof parsed === 'string' ? parseJson(parsed) : parsed;
  return isRecord(input) ? input : undefined;
}

async function judge(review: CallReview, call: ToolCall): Promise<Entry> {
  const { completion, verdict, names, brief } = review;
  const written = argumentsOf(call);
  // A server may close the JSON of a call that was cut off, which then looks whole.
  if (completion.truncated && call === completion.calls.at(-1)) throw new BadCall('The call was cut off. Be briefer.');
  if (!written) throw new BadCall('The arguments are not a whole JSON object.');

  const own = ownFunctions(brief).find(({ name }) => name === call.name);
  if (!own) {
    const tool = names.find(call.name);
    if (!tool) throw new BadCall(`There is no such skill. Use one that is offered, or call ${SEARCH}.`);
    return { role: 'step', callId: call.id, step: nominateCall(review, tool, written).step };
  }
  const { input } = repairArguments({ input: own.parameters }, written, brief);
  const problems = validate(own.parameters, input);
  if (problems.length > 0) throw new BadCall(String(explain(problems)));
  if (own === askFunction) {
    if (verdict.question) throw new BadCall('Ask one question at a time.');
    verdict.question = clip(String(input.question), 2000);
    return { role: 'reply', callId: call.id };
  }
  if (own === withdrawFunction) {
    verdict.withdraws = true;
    return { role: 'tool', callId: call.id, text: 'Withdrawn.' };
  }
  if (own === searchFunction) return { role: 'tool', callId: call.id, text: await searchSkills(review, input) };
  return openPage(review, call.id, input, completion.calls.filter(({ name }) => name === READ).length);
}

function nominateCall(review: CallReview, tool: Tool, written: Input): Nomination {
  const { known, names, verdict, completion, transcript, lastTry } = review;
  if (!transcript.found.includes(tool.id)) transcript.found.push(tool.id);
  if (completion.calls.some(({ name }) => name === ASK))
    throw new BadCall('Call this after the requester has replied.');
  const skills = completion.calls.flatMap(({ name }) => names.find(name) ?? []);
  if (skills.length > 1 && tool.template) throw new BadCall('A project runs alone. Call it last, by itself.');

  const draft = draftModelCall(review, tool, written, verdict.nominations);
  if (isRepeat(review, draft)) throw new BadCall(REPEATED);
  const taken = [...known.results.keys(), ...verdict.nominations.map(({ step }) => step)];
  const nomination = draft.problems.length === 0 || lastTry ? nominate(draft, stepName(tool, taken)) : undefined;
  if (!nomination) throw new BadCall(`${explain(draft.problems)} ${TRY_AGAIN}`);
  verdict.nominations.push(nomination);
  if (draft.usesPrivate) transcript.derived.push(nomination.step);
  return nomination;
}

/** Models loop. A call may be made again once something else has run, which may have changed its result. */
function isRepeat({ brief, verdict }: CallReview, { tool, input, needs }: Draft): boolean {
  if (verdict.nominations.some(({ step }) => needs.includes(step))) return false;
  const latest = brief.rounds.at(-1)?.nominations.filter(({ step }) => brief.results[step]?.status === 'completed');
  const made = [...(latest ?? []), ...verdict.nominations];
  return made.some((other) => other.tool === tool.id && isDeepStrictEqual(other.input, input));
}
