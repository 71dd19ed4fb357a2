import type { Core } from '../../engine/core.ts';
import { CLI_CHANNEL, OPERATOR } from '../../engine/people/directory.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { runIdOf } from '../../engine/record/request.ts';
import { RETENTION } from './people.ts';

/** Each home calls this at least once a day. Calling it more often is harmless: a day has one retention run. */
export async function upkeep(core: Core): Promise<void> {
  const days = core.config().retention_days;
  if (days === undefined) return;
  const today = new Date(core.now()).toISOString().slice(0, 10);
  await openRun(core, runIdOf(RETENTION, today), {
    via: 'schedule',
    user: OPERATOR,
    channel: CLI_CHANNEL,
    ask: { kind: 'skill', skill: RETENTION, input: { days } },
    attachments: [],
    confirmed: {},
  });
}
