import { z } from 'zod';

const channel = z.strictObject({
  answers: z
    .enum(['mentions', 'questions'])
    .default('mentions')
    .describe("With questions, the bot also answers people's new questions unasked, if it has a source."),
  share_knowledge: z
    .boolean()
    .default(false)
    .describe("Full members may search this channel's documents from anywhere inside the company."),
});

export const channelSettings = {
  channels: z
    .record(z.string().regex(/^([CDG][A-Z0-9]+|cli)$/), channel, {
      error: (issue) =>
        issue.code === 'invalid_key' ? "must be a channel's id, such as C0123, not its name" : undefined,
    })
    .default({})
    .describe('What differs from channel to channel, by id.'),
};
