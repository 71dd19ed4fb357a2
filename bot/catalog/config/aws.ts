import { z } from 'zod';

/** With no hyphen in it, one stage's names are never a prefix of another's. */
export const STAGE_NAME = /^[a-z][a-z0-9]{0,15}$/;

const values = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));
const ids = (prefix: string): z.ZodArray<z.ZodString> =>
  z.array(z.string().regex(new RegExp(`^${prefix}-[0-9a-f]+$`), `must be an id, such as ${prefix}-0a1b2c3d`)).min(1);

const stageSettings = z
  .strictObject({
    secrets: z
      .array(z.string().regex(/^[A-Za-z_]\w*$/, "must be a secret's name, such as GITHUB_TOKEN, never its value"))
      .describe('The secrets that you will fill in. A skill that needs any other stays off.'),
    env: values.describe('Settings for skills, over the top-level env.'),
    bot_env: values.describe("The bot's own settings, such as SKILLHAND_MODEL. Never secrets."),
    kms_key: z
      .string()
      .regex(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, "must be a key's ARN, not an alias")
      .describe("Encrypts the tables, buckets and secrets. Default: AWS's own keys."),
    vpc: z
      .strictObject({ subnets: ids('subnet'), security_groups: ids('sg') })
      .describe('Where skills that declare network: vpc run.'),
    log_days: z
      .literal([7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653])
      .describe('How long logs are kept. Default: 90.'),
    requests_per_second: z.int().positive().describe('The rate past which the ingress answers 429. Default: 50.'),
  })
  .partial();

export const awsSettings = {
  aws: stageSettings
    .extend({
      stages: z
        .record(z.string().regex(STAGE_NAME, 'must be up to 16 lower-case letters and digits'), stageSettings)
        .optional()
        .describe('Further stages beside staging and prod, and what differs in each.'),
    })
    .optional()
    .describe('How `cdk deploy` sets the bot up.'),
};

export type StageSettings = z.output<typeof stageSettings>;
