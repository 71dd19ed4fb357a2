import { defineSkill, z } from 'skillhand/skill';
import { cloudWatchSettings } from '../_shared/cloudwatch.ts';

const LISTED_GROUP = 'arn:aws:logs:*:*:log-group:{{CLOUDWATCH_LOG_GROUPS}}';

const input = z.object({
  contains: z.string().max(500).optional().describe('A word or phrase that the event must hold, in the same case.'),
  filter: z.string().max(1024).optional().describe('Instead of contains, a CloudWatch filter pattern: ?ERROR ?WARN'),
  log_group: z.string().max(512).optional().describe('A configured log group, or the end of its name. Default: all.'),
  since: z.string().max(40).default('1h').describe('How far back to look, such as 15m, 2h or 3d.'),
  limit: z.int().min(1).max(500).default(50).describe('The most events to return.'),
});

const output = z.object({
  events: z.array(z.object({ time: z.string(), log_group: z.string(), message: z.string() })).describe('Newest first.'),
  truncated: z.boolean().describe('Whether more events match, or the search stopped early.'),
});

export type Input = z.output<typeof input>;
export type Output = z.output<typeof output>;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Search CloudWatch logs',
  description:
    'Finds the newest matching events in the configured CloudWatch log groups. Use to look for errors in a service.',
  not_for: 'An attached log file, git history, alarms or Logs Insights statistics.',
  keywords: ['cloudwatch', 'logs', 'log group', 'errors', 'exception', 'stack trace', '日志', '报错', '错误日志'],
  patterns: [
    String.raw`^(?:search|grep) (?:the )?(?:(?<log_group>[\w./#-]+) )?logs for "?(?<contains>[^"]+?)"?(?: in the (?:last|past) (?<since>(?:\d+ ?)?[a-z]+))?$`,
    String.raw`^在(?:最近\s*(?<since>\d+\s?(?:分钟|小时|天))的?)?日志[中里](?:搜索|查找)\s*(?<contains>.+)$`,
  ],
  examples: [
    'search the checkout logs for ERROR in the last 2 hours',
    'any timeouts in the production logs?',
    '在最近30分钟的日志中搜索 timeout',
  ],
  limits: 'The last 30 days, 500 events and 2,000 characters of each. Only configured log groups.',
  input,
  output,
  aliases: { contains: ['text', 'query'], filter: ['pattern'], log_group: ['group', 'service'], since: ['last'] },
  effect: 'none',
  timeout_ms: 60_000,
  memory_mb: 512,
  max_files: 0,
  uses: {
    network: 'internet',
    env: [...cloudWatchSettings, 'CLOUDWATCH_LOG_GROUPS'],
    iam: [{ actions: ['logs:FilterLogEvents'], resources: [LISTED_GROUP, `${LISTED_GROUP}:*`] }],
  },
  requires: ['CLOUDWATCH_REGION', 'CLOUDWATCH_LOG_GROUPS'],
  packages: ['@aws-sdk/client-cloudwatch-logs'],

  warm: () => import('./search-logs.ts'),
  async run(query, call) {
    const { searchLogs } = await import('./search-logs.ts');
    return searchLogs(query, call);
  },
});
