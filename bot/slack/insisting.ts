import { setTimeout as sleep } from 'node:timers/promises';
import { SlackError } from '@slack/web-api';
import { BusyError } from '../errors.ts';
import { BEFORE_ACK_MS } from './pacing.ts';

const PAUSES_MS = [10, 30, 90];

/**
 * Slack delivers an event again at once, then after one minute and after five, and then never. So a listener that can
 * bear redelivery is first tried again here, unless it was Slack that failed.
 */
export async function insisting(listener: () => Promise<void>): Promise<void> {
  const until = performance.now() + BEFORE_ACK_MS;
  for (const pauseMs of PAUSES_MS) {
    try {
      return await listener();
    } catch (error) {
      if (error instanceof SlackError || error instanceof BusyError || performance.now() > until) throw error;
      await sleep(pauseMs);
    }
  }
  return listener();
}
