import { z } from 'zod';
import { awsSettings } from './aws.ts';
import { channelSettings } from './channels.ts';
import { connectionSettings } from './connections.ts';
import { limitSettings } from './limits.ts';
import { retentionSettings } from './retention.ts';
import { isTimeZone } from './time-zone.ts';
import { triggerSettings } from './triggers.ts';

const people = z
  .array(z.string().min(1))
  .describe('Slack user ids, email addresses, @user-groups, role names, service:NAME, "admins" or "members".');
const skills = z.array(z.string().min(1)).describe('Skill ids, or domain.* for a whole domain.');
const scalar = z.union([z.string(), z.number(), z.boolean()]);

const rule = z
  .strictObject({
    skills: skills.optional(),
    templates: z.array(z.string().min(1)).optional().describe('In place of skills: templates, by name or as prefix*.'),
    channels: z
      .array(z.string())
      .optional()
      .describe('Channel ids. Default: all, though a grant holds in a shared channel only by name.'),
    args: z
      .record(z.string(), z.array(scalar))
      .optional()
      .describe('Argument values, such as { environment: [prod] }.'),
    allow: people.optional().describe('As for deny, or template:NAME, which allows the skills only as its steps.'),
    deny: people.optional(),
    approvers: people.optional(),
  })
  .superRefine(({ skills, templates, args, allow, deny, approvers }, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    const namesTemplate = (names?: string[]): boolean => names?.some((name) => name.startsWith('template:')) ?? false;
    if (templates && skills) refuse('templates', 'goes in a rule of its own, with no skills');
    if (templates && args) refuse('args', 'is only for a rule about skills');
    if (namesTemplate(allow) && !skills) refuse('allow', 'can name a template only in a rule that lists skills');
    if (namesTemplate(deny))
      refuse('deny', 'names people. To close a template, write { templates: [NAME], deny: [...] }');
    if (namesTemplate(approvers)) refuse('approvers', 'names people, not templates');
  });

/** `skillhand.yaml`. Every part is optional. */
export const configSchema = z.strictObject({
  skills: skills.optional().describe('The shipped skills to turn on. Default: all of them.'),
  env: z.record(z.string(), scalar.transform(String)).default({}).describe('Settings for skills. Never secrets.'),
  timezone: z
    .string()
    .refine(isTimeZone, 'must be a time zone, such as Europe/Paris')
    .optional()
    .describe("The time zone of the CLI and of services. Default: the machine's."),

  admins: people.default([]).describe('Who may use every skill, administer the bot and steer any run.'),
  roles: z.record(z.string(), people).default({}).describe('Named sets of people.'),
  outsiders: people.default([]).describe('Guests and people of other organisations who are let in.'),
  allowed_skills: skills.optional().describe('If given, no other skill may be used by anyone but the operator.'),
  rules: z.array(rule).default([]).describe('Grants, refusals and second approvals. A refusal wins.'),
  approval_hours: z.number().positive().default(24).describe('How long an approval or a question stays open.'),

  ...channelSettings,
  ...connectionSettings,
  ...limitSettings,
  ...triggerSettings,
  ...retentionSettings,
  ...awsSettings,
});

export type Config = z.output<typeof configSchema>;
export type Rule = z.output<typeof rule>;
