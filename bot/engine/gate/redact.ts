import { redactor } from '../../skill-api/redact.ts';
import type { Invocation } from '../invoke/invoker.ts';

/** Removes secrets and sensitive arguments from all that a skill said. */
export function redact(invocation: Invocation, values: unknown[]): Invocation {
  const hide = redactor(values);
  if (invocation.kind !== 'replied') return { ...invocation, message: hide(invocation.message) };
  return { ...invocation, reply: hide(invocation.reply), ...(invocation.ask && { ask: hide(invocation.ask) }) };
}
