import { estimateTokens } from '../../planner/model/model.ts';
import { type ModelRequest, type ScriptedReply, tokensIn } from './model-wire.ts';

/** Of the `index`th call in the reply to the `number`th request. */
export function callId(number: number, index: number): string {
  return `call_${number}_${index}`;
}

export function writeReply(request: ModelRequest, reply: ScriptedReply, number: number): object {
  const { text = null, refusal = null, reasoning, finish } = reply;
  const calls = (reply.calls ?? []).map(({ skill, input = {}, arguments: json = JSON.stringify(input) }, index) => ({
    id: callId(number, index),
    name: request.tools.find(({ name }) => `_${name}`.endsWith(`_${skill.replaceAll('.', '_')}`))?.name ?? skill,
    arguments: json,
  }));
  const [read, written] = [tokensIn(request), estimateTokens([text, calls])];
  const thought = reasoning ? estimateTokens(reasoning) : 0;
  // xAI has the reasoning only in the total, though it charges for it.
  const counted = String(request.body.model).startsWith('grok') ? written : written + thought;
  const total = read + written + thought;

  if (request.protocol === 'chat') {
    const made = calls.map(({ id, ...rest }) => ({ id, type: 'function', function: rest }));
    const message = {
      role: 'assistant',
      content: text,
      refusal,
      reasoning_content: reasoning,
      tool_calls: made.length > 0 ? made : undefined,
    };
    return {
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason: finish ?? (made.length > 0 ? 'tool_calls' : 'stop') }],
      usage: { prompt_tokens: read, completion_tokens: counted, total_tokens: total },
    };
  }
  const content = [text && { type: 'output_text', text }, refusal && { type: 'refusal', refusal }].filter(Boolean);
  const isIncluded = String(request.body.include).includes('reasoning.encrypted_content');
  const phase = calls.length > 0 ? 'commentary' : 'final_answer';
  return {
    object: 'response',
    status: finish ? 'incomplete' : 'completed',
    incomplete_details: finish && { reason: finish === 'length' ? 'max_output_tokens' : finish },
    output: [
      { type: 'reasoning', id: `rs_${number}`, summary: [], encrypted_content: isIncluded ? reasoning : undefined },
      ...(content.length > 0 ? [{ type: 'message', role: 'assistant', content, phase }] : []),
      ...calls.map(({ id, ...rest }) => ({ type: 'function_call', call_id: id, ...rest })),
    ],
    usage: { input_tokens: read, output_tokens: counted, total_tokens: total },
  };
}
