import { SchedulerClient } from '@aws-sdk/client-scheduler';
import { expect, test } from 'vitest';
import { eventBridgeScheduler, scheduleExpression } from '../../../bot/homes/aws/scheduler.ts';
import { serve } from '../../support/loopback-server.ts';

test.each([
  ['*/15 * * * *', 'cron(*/15 * * * ? *)'],
  ['0 9 * * 1,2,3,4,5', 'cron(0 9 ? * MON,TUE,WED,THU,FRI *)'],
  ['30 18 * 1-6 0', 'cron(30 18 ? 1-6 SUN *)'],
  ['0 0 1,15 * *', 'cron(0 0 1,15 * ? *)'],
])('%s means the same days to EventBridge', (cron, expression) => {
  expect(scheduleExpression(cron)).toBe(expression);
});

async function recorded() {
  const { url, received } = await serve((_, response) => response.end('{}'));
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  const client = new SchedulerClient({ endpoint: url, region: 'eu-west-1', credentials });
  const scheduler = eventBridgeScheduler(client, { group: 'group', targetArn: 'waker', roleArn: 'role' });
  return { scheduler, received, sent: () => received.map(({ body }) => JSON.parse(body)) };
}

test('a time zone reaches EventBridge in its IANA spelling, however it was typed', async () => {
  const { scheduler, sent } = await recorded();
  await scheduler.set({ id: 's00000001', cron: '0 9 * * *', timezone: 'europe/paris' });
  expect(sent()).toMatchObject([{ ScheduleExpressionTimezone: 'Europe/Paris' }]);
});

test.each([
  ['30 2 * * 0', 'America/New_York', ['cron(0 3 * * ? *)']],
  ['0 1 * * *', 'Europe/London', ['cron(0 2 * * ? *)']],
  ['30 2 * * *', 'Asia/Shanghai', []],
  ['0 * * * *', 'America/New_York', []],
])('%s in %s gets a twin only if the clocks skip its time, and both are removed', async (cron, timezone, twins) => {
  const { scheduler, sent, received } = await recorded();
  await scheduler.set({ id: 's1', cron, timezone });
  expect(
    sent()
      .slice(1)
      .map((it) => it.ScheduleExpression),
  ).toEqual(twins);
  await scheduler.remove('s1');
  expect(received.slice(-2).map(({ path }) => path.split('?')[0])).toEqual(['/schedules/s1-spring', '/schedules/s1']);
});
