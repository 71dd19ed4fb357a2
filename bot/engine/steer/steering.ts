import type { Words } from '../../language/line.ts';
import type { Core } from '../core.ts';
import type { Person } from '../people/directory.ts';
import type { RunEvent } from '../record/events.ts';
import type { Attachment } from '../record/request.ts';
import type { Run } from '../record/run.ts';
import type { Policy } from '../rights/rights.ts';
import type { Filled, Given } from './form.ts';

/**
 * What a person can do to a run. `prompt` names the one that they saw, so that a stale click does nothing, and
 * `source` the message that they sent, so that its redelivery does nothing.
 */
export type Steering =
  | { do: 'approve' | 'decline'; prompt: number }
  | { do: 'fill'; prompt?: number; given: Given }
  | { do: 'reply'; quoted?: string[]; prompt?: number; text: string; attachments: Attachment[]; source?: string }
  | {
      do: 'retry' | 'skip' | 'settle';
      step: string;
      prompt?: number;
      output?: unknown;
      confirm?: boolean;
      source?: string;
    }
  | { do: 'resume'; confirm?: boolean; source?: string }
  | { do: 'cancel' }
  | { do: 'rate'; helpful: boolean };

export interface Steered {
  ok: boolean;
  /** What to tell the person. */
  message: Words;
  /** For a form that was not filled in properly. */
  errors?: Filled['errors'];
}

export type Ruling = Steered & { events?: RunEvent[]; isDenied?: boolean };

/** Who is steering which run. */
export interface Steerer {
  core: Core;
  policy: Policy;
  person: Person;
  run: Run;
}

export function yes(message: Words, ...events: RunEvent[]): Ruling {
  return { ok: true, message, events };
}

export function no(message: Words): Ruling {
  return { ok: false, message };
}

/** The person may not, which goes on record. */
export function denied(message: Words): Ruling {
  return { ok: false, message, isDenied: true };
}
