import { messageOf } from '../../errors.ts';
import type { Embeddings } from '../../planner/embeddings/choose-embedder.ts';
import type { FunctionTool, Message, Model, Prompt, ToolCall } from '../../planner/model/model.ts';
import { type CheckResult, failed, note, ok } from './examination.ts';

export const TICKET = 4172;
export const TOOL: FunctionTool = {
  name: 'find_ticket',
  description: 'Looks up a support ticket by its number.',
  parameters: { type: 'object', properties: { number: { type: 'integer' } }, required: ['number'] },
};

export const SECOND_TURN_FIX =
  "Its server must take back the model's calls and reasoning, with their results. Try the other SKILLHAND_MODEL_PROTOCOL " +
  '(chat or responses), a lower SKILLHAND_MODEL_EFFORT, or another SKILLHAND_MODEL.';

export const TOOLS_FIX =
  'Set SKILLHAND_MODEL to a model that calls tools, or turn that on in its server (llama.cpp: --jinja).';

/** For the faults whose own words have none. */
const FIXES: [fault: RegExp, fix: string][] = [
  [/refused the request/, TOOLS_FIX],
  [/could not be reached|did not answer/, "Check OPENAI_BASE_URL, and that the bot's network reaches it."],
  [/failed with status|rate limit/, "Try again later, and see the host's status and your limits there."],
  [/out of credit/, 'Add credit, or set another OPENAI_API_KEY.'],
  [/budget/, 'Raise it under limits in skillhand.yaml.'],
];

export function withFix(fault: string): string {
  return `${fault.replace(/\.$/, '')}. ${FIXES.find(([it]) => it.test(fault))?.[1] ?? ''}`.trim();
}

const PROMPT: Prompt = {
  system: 'Answer by calling a tool.',
  messages: [{ role: 'user', text: `Look up ticket ${TICKET}.` }],
  tools: [TOOL],
};

/** One small request that only a tool can answer, in two turns: many servers fail only on the second. */
export async function checkModel(model: Model | undefined): Promise<CheckResult> {
  if (!model) return note('None is set, so requests are matched by keyword. Set SKILLHAND_MODEL and OPENAI_API_KEY.');
  try {
    const { text, calls, reasoning, truncated } = await model.complete(PROMPT);
    if (calls.some(findsTicket)) {
      const results = calls.map(({ id }): Message => ({ role: 'tool', callId: id, text: '{"status": "open"}' }));
      return await checkSecondTurn(model, [{ role: 'assistant', text, calls, reasoning }, ...results]);
    }
    if (truncated) return failed(`${model.name} ran out of tokens. Raise SKILLHAND_MODEL_REPLY_TOKENS.`);
    const fault = calls.length > 0 ? 'made a wrong tool call' : 'did not call the tool that it was given';
    return failed(`${model.name} ${fault}. ${TOOLS_FIX}`);
  } catch (error) {
    return failed(`${model.name} gave no answer, because ${withFix(messageOf(error))}`);
  }
}

async function checkSecondTurn(model: Model, messages: Message[]): Promise<CheckResult> {
  try {
    await model.complete({ ...PROMPT, messages: [...PROMPT.messages, ...messages] });
    return ok(`${model.name} called a tool with the right argument, and took its result.`);
  } catch (error) {
    return failed(
      `${model.name} called a tool, and failed its second turn, because ${messageOf(error)}. ${SECOND_TURN_FIX}`,
    );
  }
}

export function findsTicket(call: ToolCall): boolean {
  try {
    return call.name === TOOL.name && Number(JSON.parse(call.arguments).number) === TICKET;
  } catch {
    return false;
  }
}

export async function checkEmbeddings({ embedder, status }: Embeddings): Promise<CheckResult> {
  if (!embedder) return note(status().message);
  try {
    await embedder.embed(['Is this working?'], 'request');
    return ok(status().message);
  } catch (error) {
    const fix =
      status().state === 'endpoint'
        ? 'Check SKILLHAND_EMBEDDINGS_URL, SKILLHAND_EMBEDDINGS_KEY and SKILLHAND_EMBEDDINGS_MODEL.'
        : "Delete the model's folder, and `skillhand route` fetches it again.";
    return failed(`${status().message} That failed (${messageOf(error)}), so routing is lexical. ${fix}`);
  }
}
