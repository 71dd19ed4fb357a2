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
      await model.complete({
        ...PROMPT,
        messages: [...PROMPT.messages, { role: 'assistant', text, calls, reasoning }, ...results],
      });
      return ok(`${model.name} called a tool with the right argument, and took its result.`);
    }
    if (truncated) return failed(`${model.name} ran out of tokens. Raise SKILLHAND_MODEL_REPLY_TOKENS.`);
    const fault = calls.length > 0 ? 'made a wrong tool call' : 'did not call the tool that it was given';
    const fix = 'Set SKILLHAND_MODEL to a model that calls tools, or turn that on in its server (llama.cpp: --jinja).';
    return failed(`${model.name} ${fault}. ${fix}`);
  } catch (error) {
    return failed(`${model.name} gave no answer, because ${messageOf(error)}.`);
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
