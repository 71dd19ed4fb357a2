import {
  CloudWatchLogsClient,
  FilterLogEventsCommand,
  type FilterLogEventsRequest,
} from '@aws-sdk/client-cloudwatch-logs';
import { type Call, counted, type Done, excerpt, listIn, requiredSetting } from 'skillhand/skill';
import { clientOptions, explainFailure } from '../_shared/cloudwatch.ts';
import { chooseGroups, filterPattern, lookBackMs } from './search-terms.ts';
import type { Input, Output } from './skill.ts';

const MAX_PAGES = 100;
/** No page is asked for this close to the deadline, so that what was found can still be returned. */
const LAST_PAGE_MS = 15_000;

interface Found {
  events: Output['events'];
  stoppedEarly: boolean;
}

export async function searchLogs(query: Input, call: Call): Promise<Done<Output>> {
  const groups = chooseGroups(query.log_group, listIn(requiredSetting(call, 'CLOUDWATCH_LOG_GROUPS')));
  const endTime = Date.now();
  const terms = { startTime: endTime - lookBackMs(query.since), endTime, filterPattern: filterPattern(query) };
  const client = new CloudWatchLogsClient(clientOptions(call));
  const searches = groups.map((logGroupName) => newestIn(client, { ...terms, logGroupName }, query.limit + 1, call));
  const found = await Promise.all(searches).finally(() => client.destroy());

  const all = found.flatMap(({ events }) => events).sort((a, b) => b.time.localeCompare(a.time));
  const events = all.slice(0, query.limit);
  const stoppedEarly = found.some((search) => search.stoppedEarly);
  const more = all.length > events.length;
  const where = groups.length === 1 ? groups[0] : counted(groups.length, 'log group');
  const sentences = [`Found ${counted(events.length, 'event')} in ${where} in the last ${query.since}.`];
  if (stoppedEarly) sentences.push('The search stopped before it had covered that time: try a shorter span.');
  else if (more) sentences.push('These are the newest, and there are more.');
  return { message: sentences.join(' '), data: { events, truncated: more || stoppedEarly } };
}

/** An empty page is not the end: only a missing token is. */
async function newestIn(
  client: CloudWatchLogsClient,
  terms: FilterLogEventsRequest & { logGroupName: string },
  count: number,
  call: Call,
): Promise<Found> {
  const stopAt = Date.parse(call.context.deadline) - LAST_PAGE_MS;
  const events: Output['events'] = [];
  let nextToken: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && Date.now() < stopAt; pages++) {
    const command = new FilterLogEventsCommand({
      ...terms,
      startFromHead: false,
      limit: count - events.length,
      nextToken,
    });
    const page = await client.send(command, { abortSignal: call.signal }).catch((cause: Error) => {
      throw explainFailure(terms.logGroupName, cause);
    });
    for (const { timestamp = 0, message = '' } of page.events ?? []) {
      events.push({
        time: new Date(timestamp).toISOString(),
        log_group: terms.logGroupName,
        message: excerpt(message, 2000),
      });
    }
    nextToken = page.nextToken;
    if (!nextToken || events.length >= count) return { events, stoppedEarly: false };
  }
  return { events, stoppedEarly: true };
}
