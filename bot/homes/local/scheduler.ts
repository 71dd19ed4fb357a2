import { lastDueTime, nextTimes } from '../../catalog/config/timing.ts';
import type { Core } from '../../engine/core.ts';
import { declaredSchedules, forgetProgress, noteProgress } from '../../operations/triggers/declared-schedules.ts';
import { fireSchedule } from '../../operations/triggers/fire-schedule.ts';
import type { Scheduler, Timing } from '../../operations/triggers/scheduler.ts';
import { allSchedules } from '../../operations/triggers/schedules.ts';

interface Alarm {
  timing: Timing;
  /** When it was set, by a clock that may have been ahead. */
  after: number;
  at: number;
}

const TICK_MS = 1_000;
const RETRY_MS = 10_000;

/**
 * Compares each schedule's next time with the clock, once a second. So a time that passed while the bot was down or
 * the machine was asleep fires like any other, and several of them fire as one, for the latest. When the clock
 * is put back, the next time is worked out anew.
 */
export class LocalScheduler implements Scheduler {
  readonly #alarms = new Map<string, Alarm>();
  #core?: Core;
  #declared: string[] = [];
  #timer?: NodeJS.Timeout;

  /** Does nothing before `start`: a command only stores a schedule, and the server finds it there. */
  async set(timing: Timing): Promise<void> {
    if (this.#core) this.#arm(timing, this.#core.now());
  }

  async remove(id: string): Promise<void> {
    this.#alarms.delete(id);
  }

  async start(core: Core): Promise<void> {
    this.#core = core;
    for (const schedule of await allSchedules(core.state)) {
      if (!schedule.paused) this.#arm(schedule, schedule.servedUntil);
    }
    await this.followConfig(core);
    this.#timer = setInterval(() => this.#tick(core), TICK_MS);
  }

  /** Takes up the schedules of `skillhand.yaml` as they now are. */
  async followConfig(core: Core): Promise<void> {
    const schedules = await declaredSchedules(core);
    for (const id of this.#declared) this.#alarms.delete(id);
    this.#declared = schedules.map(({ id }) => id);
    for (const schedule of schedules) this.#arm(schedule, schedule.servedUntil);
    // From here on, a time that passes while the bot is down is owed.
    await Promise.all(schedules.map((schedule) => noteProgress(core.state, schedule)));
    await forgetProgress(core.state, this.#declared);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #arm(timing: Timing, after: number): void {
    const [at = Number.POSITIVE_INFINITY] = nextTimes(timing, after, 1);
    this.#alarms.set(timing.id, { timing, after, at });
  }

  #tick(core: Core): void {
    const now = core.now();
    for (const alarm of this.#alarms.values()) {
      if (alarm.after > now) this.#arm(alarm.timing, now);
      else if (alarm.at <= now) void this.#ring(core, alarm, now);
    }
  }

  async #ring(core: Core, alarm: Alarm, now: number): Promise<void> {
    const { timing } = alarm;
    Object.assign(alarm, { after: now, at: Number.POSITIVE_INFINITY });
    try {
      await fireSchedule(core, timing.id, lastDueTime(timing, now) ?? now);
      if (this.#alarms.get(timing.id) === alarm) this.#arm(timing, now);
    } catch (err) {
      core.log.error({ err, schedule: timing.id }, 'A schedule did not fire, and will be tried again');
      alarm.at = now + RETRY_MS;
    }
  }
}
