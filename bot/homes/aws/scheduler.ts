import {
  ConflictException,
  CreateScheduleCommand,
  type CreateScheduleInput,
  DeleteScheduleCommand,
  ResourceNotFoundException,
  type SchedulerClient,
  UpdateScheduleCommand,
} from '@aws-sdk/client-scheduler';
import type { Scheduler } from '../../operations/triggers/scheduler.ts';
import type { Resources } from './release.ts';

/** What a schedule sends to the waker. */
export interface Due {
  schedule: string;
  /** ISO 8601. */
  dueAt: string;
}

const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];

export function eventBridgeScheduler(client: SchedulerClient, place: Resources['schedules']): Scheduler {
  return {
    async set({ id, cron, timezone }) {
      const due: Due = { schedule: id, dueAt: '<aws.scheduler.scheduled-time>' };
      const schedule: CreateScheduleInput = {
        GroupName: place.group,
        Name: id,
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
    },

    async remove(id) {
      try {
        await client.send(new DeleteScheduleCommand({ GroupName: place.group, Name: id }));
      } catch (error) {
        if (!(error instanceof ResourceNotFoundException)) throw error;
      }
    },
  };
}

/** EventBridge adds a year, counts weekdays from 1, and wants a `?` for whichever kind of day is not restricted. */
export function scheduleExpression(cron: string): string {
  const [minute = '', hour = '', day = '', month = '', weekday = '*'] = cron.split(/\s+/);
  const names = weekday.split(',').map((number) => WEEKDAYS[Number(number)]);
  const [days, weekdays] = weekday === '*' ? [day, '?'] : ['?', names.join(',')];
  return `cron(${minute} ${hour} ${days} ${month} ${weekdays} *)`;
}
