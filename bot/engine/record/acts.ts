import type { Words } from '../../language/line.ts';
import type { RunEvent } from './events.ts';

/** Something that a person did to a run, or was refused, which need not have closed any prompt. */
export interface Act {
  by: string;
  at: number;
  /** `retry`, `skip`, `settle`, `resume` or `cancel`. If it was refused: whatever was tried. */
  action: string;
  /** The step that it was about. */
  subject?: string;
  refusal?: Words;
}

export function actOf(event: RunEvent, at: number): Act | undefined {
  switch (event.type) {
    case 'step_steered':
      return { by: event.by, at, action: event.choice, subject: event.step };
    case 'planning_resumed':
      return { by: event.by, at, action: 'resume' };
    case 'halted':
      return event.by && event.kind === 'cancelled' ? { by: event.by, at, action: 'cancel' } : undefined;
    case 'attempt_refused':
      return { by: event.by, at, action: event.action, subject: event.subject, refusal: event.reason };
    default:
      return undefined;
  }
}
