import { MAX_RETENTION_DAYS } from '../../../catalog/config/retention.ts';
import { isSettled } from '../../../engine/record/notices.ts';
import { steer } from '../../../engine/steer/steer.ts';
import { counted, type Done, type Pending, SkillError, z } from '../../../skill-api/index.ts';
import { type Erasure, openRunsOf } from '../../audit/erasure.ts';
import type { Keeper, Removal } from '../../audit/keeper.ts';
import { RETENTION, USER_ERASE } from '../../audit/people.ts';
import { personSchema } from '../../audit/search-filter.ts';
import { disconnectAll } from '../../connecting.ts';
import { revokeTokensOf } from '../../personal-tokens.ts';
import { allSchedules } from '../../triggers/schedules.ts';
import { builtin, type CallWith } from '../builtin.ts';
import { removeSchedule } from '../schedules/change.ts';

const DAY_MS = 86_400_000;
const POLL_MS = 500;

const output = z.object({ runs: z.int(), files: z.int() });
type Tally = z.output<typeof output>;

/** The keeper goes on from wherever it was stopped, so any call may be repeated. */
const COMMON = {
  version: '1.0.0',
  permission: 'admin',
  effect: 'irreversible',
  idempotent: true,
  timeout_ms: 120_000,
  max_retries: 3,
  output,
} as const;

const ERASING = ['core', 'keeper', 'scheduler', 'directMessagesOf'] as const;
type Erasing = CallWith<(typeof ERASING)[number]>;

export const userErase = builtin(USER_ERASE, [...ERASING], {
  ...COMMON,
  description:
    "Deletes a person's tokens, connections and schedules, cancels their open runs, and erases their runs and what is stored in their direct messages.",
  input: z.object({ user: personSchema.describe('The Slack user id of the person') }),
  run: ({ user }, call) => erase(user, call),
  poll: ({ user }, handle, call) => erase(user, call, handle),
});

export const retention = builtin(RETENTION, ['core', 'keeper'], {
  ...COMMON,
  description: 'Removes old ended runs with their files, and leaves a tombstone for each.',
  input: z.object({
    days: z.number().min(0).max(MAX_RETENTION_DAYS).optional().describe('What to keep. Default: retention_days'),
  }),
  run(input, { context, core, keeper }) {
    const days = input.days ?? core.config().retention_days;
    if (days === undefined) throw new SkillError(400, 'Give days, or set retention_days in skillhand.yaml.');
    const before = new Date(core.now() - days * DAY_MS).toISOString();
    return remove(keeper, { run: context.run_id, kind: 'retention', before });
  },
  poll: (_, handle, { keeper }) => remove(keeper, JSON.parse(handle).removal, handle),
});

async function erase(user: string, call: Erasing, handle?: string): Promise<Done<Tally> | Pending> {
  // Slack opens no conversation with someone who has left. Their runs then say where it was.
  const messages = await call.directMessagesOf(user);
  const erasure: Erasure = { run: call.context.run_id, kind: 'erasure', user, messages };
  await stopWorkOf(call, erasure);
  const progress = await remove(call.keeper, erasure, handle);
  // These go last, as the clean-up of a run that was cancelled may need one.
  if ('data' in progress) await disconnectAll(call.core, user);
  return progress;
}

/** Tokens and schedules go first, as they would start more. A settled run is woken in case a crash has left it marked open. */
async function stopWorkOf(call: Erasing, erasure: Erasure): Promise<void> {
  const { core, context } = call;
  await revokeTokensOf(core.state, erasure.user);
  for (const schedule of await allSchedules(core.state)) {
    if (schedule.user === erasure.user) await removeSchedule(call, schedule.id);
  }
  for await (const run of openRunsOf(core, erasure)) {
    if (!run.outcome) await steer(core, run.id, context.user.id, { do: 'cancel' });
    if (!run.outcome || isSettled(run)) await core.wake(run.id, run.length);
  }
}

/** The handle carries the removal, so that its cut-off stays fixed, and the counts so far. */
async function remove(keeper: Keeper, removal: Removal, handle?: string): Promise<Done<Tally> | Pending> {
  const earlier: Tally = handle ? JSON.parse(handle).tally : { runs: 0, files: 0 };
  const { runs, files, done } = await keeper(removal);
  const tally = { runs: earlier.runs + runs, files: earlier.files + files };
  const what = removal.kind === 'erasure' ? `Erased for ${removal.user}` : `Removed from before ${removal.before}`;
  const message = `${what}${done ? '' : ', so far'}: ${counted(tally.runs, 'run')} and ${counted(tally.files, 'file')}.`;
  return done
    ? { message, data: tally }
    : { message, handle: JSON.stringify({ removal, tally }), retry_after_ms: POLL_MS };
}
