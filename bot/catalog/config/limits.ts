import { z } from 'zod';

const count = z.int().positive();

export const limitSettings = {
  limits: z
    .strictObject({
      requests_per_minute: count.default(120).describe('For each person or service.'),
      user_tokens_per_day: count
        .default(2_000_000)
        .describe("The model's tokens that one person may use in a UTC day."),
      workspace_tokens_per_day: count.default(50_000_000).describe('The same, for everyone together.'),
      queue: z.int().min(0).max(1_000).default(100).describe('How many runs may wait for one full skill or resource.'),
    })
    .prefault({}),
  prices: z
    .strictObject({
      input_per_million: z.number().min(0).describe('For a million tokens of prompts.'),
      output_per_million: z.number().min(0).describe('For a million tokens of replies, reasoning included.'),
    })
    .optional()
    .describe("The model's prices, in any currency. With them, `usage` shows cost."),
  resources: z
    .record(z.string(), count)
    .default({})
    .describe('How many calls may use each named resource at once. Default: the lowest concurrency among its skills.'),
  breaker: z
    .strictObject({
      failures: count.max(1_000).default(5).describe('How many failures in a row open it.'),
      window_seconds: z.number().positive().default(30).describe('The time within which they must fall.'),
      open_seconds: z.number().positive().default(600).describe('How long it stays open before one call tries again.'),
    })
    .prefault({}),
};
