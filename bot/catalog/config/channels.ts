import { z } from 'zod';

const instructions = z.string().trim().min(1).max(8_000).optional();

const channel = z.strictObject({
  instructions: instructions.describe("Added to the company's instructions, for requests made here."),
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
  instructions: instructions.describe("What the model is told for every request: its manner, and the company's terms."),
  slack: z
    .strictObject({
      agent_view: z
        .boolean()
        .default(false)
        .describe('Makes the app a Slack agent, with a status, suggested prompts and Stop.'),
    })
    .prefault({}),
  channels: z
    .record(z.string().regex(/^([CDG][A-Z0-9]+|cli)$/), channel, {
      error: (issue) =>
        issue.code === 'invalid_key' ? "must be a channel's id, such as C0123, not its name" : undefined,
    })
    .default({})
    .describe('What differs from channel to channel, by id.'),
};
