import type { RunEvent } from '../../record/events.ts';

export function failure(message: string): RunEvent[] {
  return [{ type: 'halted', kind: 'failed', message }];
}
