import type { Desk } from '../../engine/engine.ts';
import { CLI_CHANNEL, OPERATOR } from '../../engine/people/directory.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { runIdOf } from '../../engine/record/request.ts';
import { RETENTION } from './people.ts';

/** Each home calls this at least once a day. Calling it more often is harmless: a day has one retention run. */
export async function upkeep(desk: Desk): Promise<void> {
  const days = desk.config().retention_days;
  if (days === undefined) return;
  const today = new Date(desk.now()).toISOString().slice(0, 10);
  await openRun(desk, runIdOf(RETENTION, today), {
    via: 'schedule',
    user: OPERATOR,
    channel: CLI_CHANNEL,
    ask: { kind: 'skill', skill: RETENTION, input: { days } },
    attachments: [],
    confirmed: {},
  });
}
