import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { conditionOf, expressionsIn, readingOf } from '../templates/expressions.ts';
import { syntaxFault, TEXT_AS_CONDITION } from '../templates/syntax-fault.ts';
import { isTimeZone } from './time-zone.ts';
import { readTiming } from './timing.ts';

function checkExpressions(value: unknown, context: z.RefinementCtx): void {
  for (const [path, text] of expressionsIn(value)) {
    const message = syntaxFault(text);
    if (message) context.addIssue({ code: 'custom', path, message });
  }
}

function checkCondition(written: string, context: z.RefinementCtx): void {
  const condition = conditionOf(written);
  const message = syntaxFault(condition) ?? (readingOf(condition) === 'text' && TEXT_AS_CONDITION);
  if (message) context.addIssue({ code: 'custom', message });
}

const serviceName = z.string().regex(/^[a-z][a-z0-9_]*$/);

const trigger = z.strictObject({
  template: z.string().describe('The template that it starts.'),
  channel: z
    .string()
    .regex(/^([CG][A-Z0-9]+|cli)$/, 'must be the id of a channel, such as C0123')
    .describe('The id of the channel that the run reports to.'),
  if: z
    .string()
    .superRefine(checkCondition)
    .optional()
    .describe('Starts nothing unless this holds, such as body.action == "published".'),
  parameters: z
    .record(z.string(), z.unknown())
    .superRefine(checkExpressions)
    .default({})
    .describe('Values, or expressions over the payload, such as "{{ body.service }}".'),
});

const webhook = trigger.extend({
  secret: z.string().describe('The name of the secret that signs its requests.'),
  signature: z.enum(['skillhand', 'github']).default('skillhand').describe('How its requests are signed.'),
});

const bot = trigger.extend({
  bot_id: z.string().describe('The Slack id of the bot, such as B0123.'),
  contains: z.string().optional().describe('Text that the message must hold.'),
});

const schedule = z.strictObject({
  template: trigger.shape.template,
  channel: trigger.shape.channel,
  when: z
    .string()
    .transform((typed, context) => {
      try {
        return readTiming(typed);
      } catch (error) {
        context.addIssue({ code: 'custom', message: messageOf(error) });
        return z.NEVER;
      }
    })
    .describe('Such as "mon 09:00" or "every 2 hours", or five crontab fields.'),
  timezone: z
    .string()
    .refine(isTimeZone, 'must be a time zone, such as Europe/Paris')
    .optional()
    .describe("Default: the configuration's."),
  parameters: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('Read anew at each time, so a date may be "yesterday".'),
});

export const triggerSettings = {
  schedules: z
    .record(serviceName.max(55), schedule, {
      error: (issue) =>
        issue.code === 'invalid_key' ? 'must be named in up to 55 small letters, digits and _' : undefined,
    })
    .default({})
    .describe('Templates started at set times, as service:NAME.'),
  webhooks: z
    .record(serviceName, webhook)
    .default({})
    .describe('Templates started by a signed POST to /hooks/NAME, as service:NAME.'),
  bots: z
    .record(serviceName, bot)
    .default({})
    .describe("Templates started by another bot's message in the channel, as service:NAME."),
};

export type Trigger = z.output<typeof trigger>;
export type Webhook = z.output<typeof webhook>;
