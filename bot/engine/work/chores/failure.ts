import type { Words } from '../../../language/line.ts';
import type { RunEvent } from '../../record/events.ts';

export function failure(message: Words): RunEvent[] {
  return [{ type: 'halted', kind: 'failed', message }];
}
