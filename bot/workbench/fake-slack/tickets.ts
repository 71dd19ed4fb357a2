import { ApiError } from './api-error.ts';
import { newSecret } from './ids.ts';
import type { MessageRef } from './model.ts';

const RESPONSE_USES = 5;
const LIFE_MS = 30 * 60_000;

/** Whom a `response_url` answers and, after a click, the message that it may replace. */
export interface ResponseTarget {
  user: string;
  channel: string;
  source?: MessageRef;
}

interface Ticket {
  issuedAtMs: number;
  uses: number;
}

/** The short-lived rights that come with an interaction: its `trigger_id` and its `response_url`. */
export class Tickets {
  readonly #triggers = new Map<string, Ticket & { user: string }>();
  readonly #responses = new Map<string, Ticket & ResponseTarget>();

  issueTrigger(user: string): string {
    return issue(this.#triggers, `${Date.now()}.${process.pid}.`, { user, issuedAtMs: Date.now(), uses: 0 });
  }

  /** Returns the user whose action made the trigger. */
  spendTrigger(id: string, lifeMs: number): string {
    const trigger = this.#triggers.get(id);
    if (!trigger) throw new ApiError('invalid_trigger_id');
    if (trigger.uses > 0) throw new ApiError('exchanged_trigger_id');
    if (Date.now() - trigger.issuedAtMs >= lifeMs) throw new ApiError('expired_trigger_id');
    trigger.uses += 1;
    return trigger.user;
  }

  issueResponse(target: ResponseTarget): string {
    return issue(this.#responses, '', { ...target, issuedAtMs: Date.now(), uses: 0 });
  }

  spendResponse(id: string): ResponseTarget {
    const response = this.#responses.get(id);
    if (!response || isStale(response)) throw new ApiError('expired_url');
    if (response.uses >= RESPONSE_USES) throw new ApiError('used_url');
    response.uses += 1;
    return response;
  }
}

function issue<T extends Ticket>(tickets: Map<string, T>, prefix: string, ticket: T): string {
  for (const [id, oldest] of tickets) {
    if (!isStale(oldest)) break;
    tickets.delete(id);
  }
  const id = newSecret(prefix);
  tickets.set(id, ticket);
  return id;
}

function isStale({ issuedAtMs }: Ticket): boolean {
  return Date.now() - issuedAtMs > LIFE_MS;
}
