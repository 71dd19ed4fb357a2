import { redactor } from '../../skill-api/redact.ts';
import type { Invocation } from '../invoke/invoker.ts';

/** Removes secrets and sensitive arguments from all that a skill said. */
export function redact(invocation: Invocation, values: unknown[]): Invocation {
  const hide = redactor(values);
  if (invocation.kind !== 'replied') return { ...invocation, message: hide(invocation.message) };
  const { reply, ask, challenge } = invocation;
  return {
    ...invocation,
    reply: hide(reply),
    ...(ask && { ask: hide(ask) }),
    ...(challenge && { challenge: hide(challenge) }),
  };
}
