import { CloudWatchClient, DescribeAlarmsCommand, type MetricAlarm } from '@aws-sdk/client-cloudwatch';
import { type Call, counted, type Done, excerpt } from 'skillhand/skill';
import { clientOptions, explainFailure } from '../_shared/cloudwatch.ts';
import type { Input, Output } from './skill.ts';

const MAX_PAGES = 50;

type Alarm = Pick<
  MetricAlarm,
  'AlarmName' | 'StateValue' | 'StateReason' | 'StateTransitionedTimestamp' | 'StateUpdatedTimestamp'
>;

export async function listAlarms(query: Input, call: Call): Promise<Done<Output>> {
  const options = clientOptions(call);
  const client = new CloudWatchClient(options);
  const { found, more } = await describeAlarms(client, query, call.signal).finally(() => client.destroy());
  const rows = found.map(toRow).sort((a, b) => b.since.localeCompare(a.since));
  const alarms = rows.slice(0, query.limit);
  const truncated = more || rows.length > alarms.length;

  const state = query.state === 'ANY' ? '' : ` in state ${query.state}`;
  const named = query.prefix ? ` named ${query.prefix}…` : '';
  const rest = truncated ? ` Only ${alarms.length} are listed: give a prefix or raise limit.` : '';
  const message = `${options.region} has ${more ? 'over ' : ''}${counted(rows.length, 'alarm')}${named}${state}.${rest}`;
  return { message, data: { alarms, truncated } };
}

async function describeAlarms(
  client: CloudWatchClient,
  { state, prefix }: Input,
  abortSignal: AbortSignal,
): Promise<{ found: Alarm[]; more: boolean }> {
  const found: Alarm[] = [];
  let token: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const command = new DescribeAlarmsCommand({
      // Left out, this would mean metric alarms alone.
      AlarmTypes: ['MetricAlarm', 'CompositeAlarm', 'LogAlarm'],
      StateValue: state === 'ANY' ? undefined : state,
      AlarmNamePrefix: prefix || undefined,
      MaxRecords: 100,
      NextToken: token,
    });
    const page = await client.send(command, { abortSignal }).catch((cause: Error) => {
      throw explainFailure('the alarms', cause);
    });
    found.push(...(page.MetricAlarms ?? []), ...(page.CompositeAlarms ?? []), ...(page.LogAlarms ?? []));
    token = page.NextToken;
    if (!token) break;
  }
  return { found, more: Boolean(token) };
}

function toRow(alarm: Alarm): Output['alarms'][number] {
  return {
    name: alarm.AlarmName ?? '',
    state: alarm.StateValue ?? '',
    since: (alarm.StateTransitionedTimestamp ?? alarm.StateUpdatedTimestamp)?.toISOString() ?? '',
    reason: excerpt(alarm.StateReason ?? '', 500),
  };
}
