import { MAX_RETENTION_DAYS } from '../../../catalog/config/retention.ts';
import { isSlackUser } from '../../../engine/people/directory.ts';
import { isSettled } from '../../../engine/report/outbox.ts';
import { steer } from '../../../engine/steer/steer.ts';
import { type Call, type Done, defineSkill, type Pending, SkillError, z } from '../../../skill-api/index.ts';
import { unless } from '../../../slack/workspace.ts';
import { type Erasure, openRunsOf } from '../../audit/erasure.ts';
import type { Removal } from '../../audit/keeper.ts';
import { RETENTION, USER_ERASE } from '../../audit/people.ts';
import { personSchema } from '../../audit/search-filter.ts';
import { allSchedules } from '../../triggers/schedules.ts';
import type { Builtin, Services } from '../builtin.ts';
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

export const userErase: Builtin = {
  id: USER_ERASE,
  define(services) {
    async function work(user: string, { context }: Call, handle?: string): Promise<Done<Tally> | Pending> {
      const erasure: Erasure = {
        run: context.run_id,
        kind: 'erasure',
        user,
        messages: await messagesOf(services(), user),
      };
      await stopWorkOf(services(), erasure, context.user.id);
      return remove(services(), erasure, handle);
    }
    return defineSkill({
      ...COMMON,
      description:
        "Deletes a person's schedules, cancels their open runs, and erases their runs and what is stored in their direct messages.",
      input: z.object({ user: personSchema.describe('The Slack user id of the person') }),
      run: ({ user }, call) => work(user, call),
      poll: ({ user }, handle, call) => work(user, call, handle),
    });
  },
};

export const retention: Builtin = {
  id: RETENTION,
  define: (services) =>
    defineSkill({
      ...COMMON,
      description: 'Removes old ended runs with their files, and leaves a tombstone for each.',
      input: z.object({
        days: z.number().min(0).max(MAX_RETENTION_DAYS).optional().describe('What to keep. Default: retention_days'),
      }),
      run({ days = services().engine.config().retention_days }, { context }) {
        if (days === undefined) throw new SkillError(400, 'Give days, or set retention_days in skillhand.yaml.');
        const before = new Date(services().engine.now() - days * DAY_MS).toISOString();
        return remove(services(), { run: context.run_id, kind: 'retention', before });
      },
      poll: (_, handle) => remove(services(), JSON.parse(handle).removal, handle),
    }),
};

/** Slack opens no conversation with someone who has left. Their runs then say where it was. */
async function messagesOf({ workspace }: Partial<Services>, user: string): Promise<string | undefined> {
  if (!workspace || !isSlackUser(user)) return undefined;
  return workspace
    .conversationOf(user)
    .catch(unless('user_not_found', 'user_not_visible', 'user_disabled', 'cannot_dm_bot'));
}

/** Schedules go first, as they would start more. A settled run is woken in case a crash has left it marked open. */
async function stopWorkOf(services: Services, erasure: Erasure, admin: string): Promise<void> {
  const { engine } = services;
  for (const schedule of await allSchedules(engine.state)) {
    if (schedule.user === erasure.user) await removeSchedule(services, schedule.id);
  }
  for await (const run of openRunsOf(engine, erasure)) {
    if (!run.outcome) await steer(engine, run.id, admin, { do: 'cancel' });
    if (!run.outcome || isSettled(run)) await engine.wake(run.id, run.length);
  }
}

/** The handle carries the removal, so that its cut-off stays fixed, and the counts so far. */
async function remove({ keeper }: Services, removal: Removal, handle?: string): Promise<Done<Tally> | Pending> {
  const earlier: Tally = handle ? JSON.parse(handle).tally : { runs: 0, files: 0 };
  const { runs, files, done } = await keeper(removal);
  const tally = { runs: earlier.runs + runs, files: earlier.files + files };
  const what = removal.kind === 'erasure' ? `Erased for ${removal.user}` : `Removed from before ${removal.before}`;
  const message = `${what}${done ? '' : ', so far'}: ${counted(tally.runs, 'run')} and ${counted(tally.files, 'file')}.`;
  return done
    ? { message, data: tally }
    : { message, handle: JSON.stringify({ removal, tally }), retry_after_ms: POLL_MS };
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
