import { z } from '../../../skill-api/index.ts';
import { adminSkill, NO_DATA } from './admin-skill.ts';

/** The run's own answer carries the text, so a notice is delivered as surely as any other answer. */
export const notice = adminSkill('notice', [], {
  description: 'Repeats a text where its run answers. The bot uses it to tell people what they did not ask about.',
  input: z.object({ text: z.string().min(1).describe('What to say') }),
  output: NO_DATA,
  run: async ({ text }) => ({ message: text, data: {} }),
});
