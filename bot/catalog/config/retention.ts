import { z } from 'zod';

export const MAX_RETENTION_DAYS = 36_500;

export const retentionSettings = {
  retention_days: z
    .number()
    .positive()
    .max(MAX_RETENTION_DAYS)
    .optional()
    .describe('Remove ended runs and their files after this many days. Default: keep them for ever.'),
};
