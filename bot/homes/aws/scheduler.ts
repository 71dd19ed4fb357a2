import {
  ConflictException,
  CreateScheduleCommand,
  type CreateScheduleInput,
  DeleteScheduleCommand,
  ResourceNotFoundException,
  type SchedulerClient,
  UpdateScheduleCommand,
} from '@aws-sdk/client-scheduler';
import type { Scheduler, Timing } from '../../operations/triggers/scheduler.ts';
import { cronOfClockChange } from '../../operations/triggers/timing.ts';
import type { Resources } from './release.ts';

/** What a schedule sends to the waker. */
export interface Due {
  schedule: string;
  /** ISO 8601. */
  dueAt: string;
  /** The schedule may not be due then, so its own times decide. */
  onlyIfDue?: true;
}

const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
const SPRING = '-spring';

export function eventBridgeScheduler(client: SchedulerClient, place: Resources['schedules']): Scheduler {
  async function put(name: string, { id, cron, timezone }: Timing, onlyIfDue?: true): Promise<void> {
    const due: Due = { schedule: id, dueAt: '<aws.scheduler.scheduled-time>', onlyIfDue };
    const schedule: CreateScheduleInput = {
      GroupName: place.group,
      Name: name,
      ScheduleExpression: scheduleExpression(cron),
      // Skillhand takes a zone in any case, and EventBridge documents only its IANA spelling.
      ScheduleExpressionTimezone: new Intl.DateTimeFormat('en', { timeZone: timezone }).resolvedOptions().timeZone,
      FlexibleTimeWindow: { Mode: 'OFF' },
      Target: { Arn: place.targetArn, RoleArn: place.roleArn, Input: JSON.stringify(due) },
    };
    try {
      await client.send(new CreateScheduleCommand(schedule));
    } catch (error) {
      if (!(error instanceof ConflictException)) throw error;
      await client.send(new UpdateScheduleCommand(schedule));
    }
  }

  async function drop(name: string): Promise<void> {
    try {
      await client.send(new DeleteScheduleCommand({ GroupName: place.group, Name: name }));
    } catch (error) {
      if (!(error instanceof ResourceNotFoundException)) throw error;
    }
  }

  return {
    async set(timing) {
      await put(timing.id, timing);
      // EventBridge leaves out a time that the clocks skip. So a twin calls each day at the time when they would change.
      const cron = cronOfClockChange(timing, Date.now());
      if (cron) await put(timing.id + SPRING, { ...timing, cron }, true);
    },
    remove: (id) => drop(id + SPRING).then(() => drop(id)),
  };
}

/** EventBridge adds a year, counts weekdays from 1, and wants a `?` for whichever kind of day is not restricted. */
export function scheduleExpression(cron: string): string {
  const [minute = '', hour = '', day = '', month = '', weekday = '*'] = cron.split(/\s+/);
  const names = weekday.split(',').map((number) => WEEKDAYS[Number(number)]);
  const [days, weekdays] = weekday === '*' ? [day, '?'] : ['?', names.join(',')];
  return `cron(${minute} ${hour} ${days} ${month} ${weekdays} *)`;
}
