import {
  ConflictException,
  CreateScheduleCommand,
  type CreateScheduleInput,
  DeleteScheduleCommand,
  ResourceNotFoundException,
  type SchedulerClient,
  UpdateScheduleCommand,
} from '@aws-sdk/client-scheduler';
import { cronOfClockChange } from '../../catalog/config/timing.ts';
import type { Scheduler, Timing } from '../../operations/triggers/scheduler.ts';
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

/** One of EventBridge's schedules. */
interface Timer {
  name: string;
  expression: string;
  timezone: string;
  input: string;
}

/** EventBridge leaves out a time that the clocks skip. So a twin calls each day at the time when they would change. */
export function timersOf(timing: Timing): Timer[] {
  // Skillhand takes a zone in any case, and EventBridge documents only its IANA spelling.
  const { timeZone: timezone } = new Intl.DateTimeFormat('en', { timeZone: timing.timezone }).resolvedOptions();
  const timer = (name: string, cron: string, onlyIfDue?: true): Timer => {
    const due: Due = { schedule: timing.id, dueAt: '<aws.scheduler.scheduled-time>', onlyIfDue };
    return { name, expression: scheduleExpression(cron), timezone, input: JSON.stringify(due) };
  };
  const twin = cronOfClockChange(timing, Date.now());
  return [timer(timing.id, timing.cron), ...(twin ? [timer(timing.id + SPRING, twin, true)] : [])];
}

export function eventBridgeScheduler(client: SchedulerClient, place: Resources['schedules']): Scheduler {
  async function put({ name, expression, timezone, input }: Timer): Promise<void> {
    const schedule: CreateScheduleInput = {
      GroupName: place.group,
      Name: name,
      ScheduleExpression: expression,
      ScheduleExpressionTimezone: timezone,
      FlexibleTimeWindow: { Mode: 'OFF' },
      Target: { Arn: place.targetArn, RoleArn: place.roleArn, Input: input },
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
      for (const timer of timersOf(timing)) await put(timer);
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
