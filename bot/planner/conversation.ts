import { describeWritten, earlierMessages } from './earlier-messages.ts';
import { asFunction, ownFunctions } from './function-tools.ts';
import { instructions } from './instructions.ts';
import { pageOf } from './lookups.ts';
import { estimateTokens, type Message, type Prompt } from './model/model.ts';
import { wireParameters } from './model/wire-schema.ts';
import { inLastingOrder, offeredTools } from './offered.ts';
import { PICTURE_TOKENS, picturesIn } from './pictures.ts';
import type { Tool } from './planner.ts';
import { reportOf } from './step-report.ts';
import { type Entry, type Planning, transcriptOf } from './transcript.ts';

/** The most of a prompt's budget that one result, one page, the images and the index may take, and the thread's due. */
const SHARE = { result: 0.5, page: 0.25, pictures: 0.15, index: 0.1, thread: 0.2 };
const MAX_INDEX_TOKENS = 3_000;
const MIN_RESULT_TOKENS = 115;
const DROPPED = '… left out for lack of room';

interface Room {
  tools: Tool[];
  resultTokens: number;
  pageTokens: number;
  indexTokens: number;
  isTerse?: boolean;
}

export interface Fitted {
  prompt: Prompt;
  tokens: number;
  /** How many of the thread's messages it lacks. */
  leftOut: number;
}

/**
 * The prompt that fits the budget, or undefined if not even the request does. It gives up the middle of the thread,
 * then the detail of results, then the index and the least likely skills, which a search brings back, and last all
 * but the gist of the rules.
 */
export function buildPrompt(planning: Planning): Fitted | undefined {
  const { budgetTokens } = planning;
  const pictures = picturesIn(planning, budgetTokens * SHARE.pictures);
  const pictureTokens = pictures.length * PICTURE_TOKENS;
  const threadTokens = estimateTokens(earlierMessages(planning, budgetTokens * SHARE.thread).messages);
  for (const room of roomsFor(offeredTools(planning), budgetTokens)) {
    const current = currentRequest(planning, room);
    const spare = budgetTokens - pictureTokens - estimateTokens(current);
    if (spare < (room.resultTokens > MIN_RESULT_TOKENS ? threadTokens : 0)) continue;
    const earlier = earlierMessages(planning, spare);
    const prompt = { ...current, messages: withTurnsTaken([...earlier.messages, ...current.messages]) };
    const tokens = estimateTokens(prompt) + pictureTokens;
    if (tokens <= budgetTokens) return { prompt: { ...prompt, pictures }, tokens, leftOut: earlier.leftOut };
  }
  return undefined;
}

/** From the most to the least. */
function* roomsFor(tools: Tool[], budgetTokens: number): Iterable<Room> {
  const pageTokens = Math.floor(budgetTokens * SHARE.page);
  const indexTokens = Math.min(MAX_INDEX_TOKENS, budgetTokens * SHARE.index);
  for (let tokens = budgetTokens * SHARE.result; tokens > MIN_RESULT_TOKENS; tokens /= 2) {
    yield { tools, resultTokens: Math.floor(tokens), pageTokens, indexTokens };
  }
  for (let count = tools.length; count >= Math.min(1, tools.length); count -= 1) {
    const index = count > 1 ? indexTokens : 0;
    yield { tools: tools.slice(0, count), resultTokens: MIN_RESULT_TOKENS, pageTokens, indexTokens: index };
  }
  yield { tools: tools.slice(0, 1), resultTokens: MIN_RESULT_TOKENS, pageTokens, indexTokens: 0, isTerse: true };
}

function currentRequest(planning: Planning, room: Room): Prompt {
  const { brief, names, transcript } = planning;
  const transcripts = [...brief.rounds.map(transcriptOf), transcript];
  const latest = transcripts.flatMap(({ entries }) => entries).at(-1);
  const exchanges = transcripts.flatMap(({ entries, isReading }, round) => {
    // Where results have to shrink, what was looked up before goes too, and only the model's notes on it stay.
    const isDropped = room.resultTokens < room.pageTokens && entries.at(-1) !== latest;
    if (isDropped && isReading && entries.every((it) => it.role !== 'assistant' || !it.text)) return [];
    return entries.map((entry) => messageOf(planning, entry, round, room, isDropped));
  });
  const offered = inLastingOrder(brief, room.tools);
  const functions = [...offered.map((tool) => asFunction(tool, names)), ...ownFunctions(brief)];
  return {
    system: instructions(planning, offered, room),
    messages: [{ role: 'user', text: describeWritten(planning, brief) }, ...exchanges],
    tools: functions.map((it) => ({ ...it, parameters: wireParameters(it.parameters) })),
  };
}

function messageOf(planning: Planning, entry: Entry, round: number, room: Room, isDropped: boolean): Message {
  if (entry.role === 'user') return entry;
  // Reasoning goes last, since its server may refuse the prompt without it.
  if (entry.role === 'assistant')
    return room.resultTokens > MIN_RESULT_TOKENS ? entry : { ...entry, reasoning: undefined };
  const answer = (text: string): Message => ({ role: 'tool', callId: entry.callId, text });
  if (entry.role === 'step') {
    const { step } = entry;
    const result = planning.brief.results[step];
    return answer(
      JSON.stringify(result ? reportOf(planning, step, result, room.resultTokens) : { step, status: 'skipped' }),
    );
  }
  if (entry.role === 'reply') {
    const reply = planning.brief.replies[round];
    return answer(reply ? `The requester replied: ${describeWritten(planning, reply)}` : 'There was no reply.');
  }
  const text = entry.role === 'page' ? pageOf(planning, entry, room.pageTokens / entry.among) : entry.text;
  return answer(isDropped && estimateTokens(text) > room.resultTokens ? DROPPED : text);
}

/** Some chat templates refuse two messages in a row from the user. */
function withTurnsTaken(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role !== 'user' || message.role !== 'user') joined.push(message);
    else joined[joined.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}` };
  }
  return joined;
}
