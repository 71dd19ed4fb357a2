import { SlackError } from '@slack/web-api';
import { BusyError } from '../errors.ts';
import { retrying } from '../retrying.ts';
import { BEFORE_ACK_MS } from './pacing.ts';

const PAUSES = { retries: 3, firstMs: 10, factor: 3 };

/**
 * Slack delivers an event again at once, then after one minute and after five, and then never. So a listener that can
 * bear redelivery is first tried again here, unless it was Slack that failed.
 */
export function insisting(listener: () => Promise<void>): Promise<void> {
  const until = performance.now() + BEFORE_ACK_MS;
  const mayPass = (error: unknown): boolean =>
    !(error instanceof SlackError || error instanceof BusyError) && performance.now() <= until;
  return retrying(listener, PAUSES, mayPass);
}
