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

test('a time zone reaches EventBridge in its IANA spelling, however it was typed', async () => {
  const sent: object[] = [];
  const { url } = await serve(({ body }, response) => {
    sent.push(JSON.parse(body));
    return response.end('{}');
  });
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  const client = new SchedulerClient({ endpoint: url, region: 'eu-west-1', credentials });
  const scheduler = eventBridgeScheduler(client, { group: 'group', targetArn: 'waker', roleArn: 'role' });
  await scheduler.set({ id: 's00000001', cron: '0 9 * * *', timezone: 'europe/paris' });
  expect(sent).toMatchObject([{ ScheduleExpressionTimezone: 'Europe/Paris' }]);
});
