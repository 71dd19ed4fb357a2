/** A question that an MCP server asks during a call. */
import type { Answer } from '../../skill-api/protocol.ts';
import type { RunEvent } from '../record/events.ts';
import type { Run, Step } from '../record/run.ts';
import type { Action, Moment } from './action.ts';

/** The requester is asked once. Their answer goes with the next poll, and if none can come the work is cancelled. */
export function whileAsking(
  run: Run,
  { spec: { name: step }, isCleanup }: Step,
  { question: { id, text, fields }, since }: NonNullable<Step['asking']>,
  { now, promptMs }: Moment,
): RunEvent[] | Action | undefined {
  const asked = run.prompts.find((it) => it.id > since && it.prompt.kind === 'question' && it.prompt.step === step);
  if (asked?.answer) return { do: 'call', step, op: 'poll' };
  if (asked?.closed || run.cancelled || (run.halt && !isCleanup)) return { do: 'call', step, op: 'cancel' };
  return asked
    ? undefined
    : [{ type: 'prompted', kind: 'question', step, midCall: id, text, fields, expiresAt: now + promptMs }];
}

/** A call that is made again gets these too, so nobody is asked the same thing twice. */
export function answersFor(run: Run, step: string): Answer[] | undefined {
  const answers = run.prompts.flatMap(({ prompt, answer }) =>
    answer && prompt.kind === 'question' && prompt.midCall && prompt.step === step
      ? [{ id: prompt.midCall, values: answer.values }]
      : [],
  );
  return answers.length > 0 ? answers : undefined;
}
