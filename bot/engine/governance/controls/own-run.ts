import type { Input } from '../../../catalog/registry/json-schema.ts';
import type { Desk } from '../../engine.ts';
import { SKILLHAND_ITSELF } from '../../gate/rights.ts';
import { CLI_CHANNEL, isSlackUser } from '../../people/directory.ts';
import { openRun } from '../../record/open-run.ts';
import { runIdOf } from '../../record/request.ts';

/**
 * What the bot does unasked is a run too, so it passes the gate, is audited, and survives a crash. It happens once
 * for each `occasion`, and its answer goes to `reader` in a direct message.
 */
export async function openOwnRun(
  desk: Desk,
  occasion: string[],
  reader: string,
  skill: string,
  input: Input,
): Promise<void> {
  await openRun(desk, runIdOf(SKILLHAND_ITSELF, ...occasion), {
    via: 'bot',
    user: SKILLHAND_ITSELF,
    channel: isSlackUser(reader) ? reader : CLI_CHANNEL,
    ask: { kind: 'skill', skill, input },
    attachments: [],
    confirmed: {},
  });
}
