import { defineSkill, z } from 'skillhand/skill';
import { cloudWatchSettings } from '../_shared/cloudwatch.ts';

const input = z.object({
  state: z.enum(['ALARM', 'OK', 'INSUFFICIENT_DATA', 'ANY']).default('ALARM').describe('ALARM means firing now.'),
  prefix: z.string().max(255).optional().describe('Only alarms whose name starts with this, in the same case.'),
  limit: z.int().min(1).max(500).default(50).describe('The most alarms to return.'),
});

const output = z.object({
  alarms: z
    .array(z.object({ name: z.string(), state: z.string(), since: z.string(), reason: z.string() }))
    .describe('The latest change first.'),
  truncated: z.boolean().describe('Whether more alarms match.'),
});

export type Input = z.output<typeof input>;
export type Output = z.output<typeof output>;

export default defineSkill({
  version: '1.0.0',
  display_name: 'List CloudWatch alarms',
  description: 'Lists CloudWatch alarms, by default those firing now. Use to see what is broken or alerting on AWS.',
  not_for: 'Reading logs or metrics, or changing or silencing an alarm.',
  keywords: ['cloudwatch', 'alarms', 'alerts', 'firing', 'incident', 'monitoring', '告警', '报警', '监控'],
  patterns: [
    String.raw`^(?:(?:list|show)(?: me)?(?: the)? )?(?:firing |active |cloudwatch )+alarms(?: (?:for|starting with) (?<prefix>\S+))?$`,
    String.raw`^(?:(?:list|show) alarms|(?:which|what|are any|any) alarms(?: are)? firing(?: now)?)\??$`,
    '^(?:现在)?(?:有哪些|查看|列出)(?:当前的?)?(?:告警|报警)[?？]?$',
  ],
  examples: ['which alarms are firing?', 'list CloudWatch alarms starting with prod-', '现在有哪些告警？'],
  limits: '500 alarms, chosen from the first 5,000 that match, in one region.',
  input,
  output,
  aliases: { state: ['status'], prefix: ['name'], limit: ['max'] },
  effect: 'none',
  timeout_ms: 30_000,
  memory_mb: 256,
  max_files: 0,
  uses: {
    network: 'internet',
    env: cloudWatchSettings,
    // CloudWatch returns composite alarms only to a caller that may describe every alarm.
    iam: [{ actions: ['cloudwatch:DescribeAlarms'], resources: ['*'] }],
  },
  requires: ['CLOUDWATCH_REGION'],
  packages: ['@aws-sdk/client-cloudwatch'],

  warm: () => import('./list-alarms.ts'),
  async run(query, call) {
    const { listAlarms } = await import('./list-alarms.ts');
    return listAlarms(query, call);
  },
});
