import { namesOf } from '../../engine/report/names.ts';
import { withNamesBeside } from '../../planner/context.ts';
import { z } from '../../skill-api/index.ts';
import { type Listed, spokenOf } from '../conversations.ts';
import type { Workspace } from '../workspace.ts';
import { userId } from './places.ts';
import { asSkillError } from './slack-faults.ts';

export const transcript = z.object({
  text: z.string(),
  messages: z.array(
    z.object({
      user: userId,
      name: z.string(),
      text: z.string(),
      ts: z.string(),
      time: z.string().describe("In the requester's time zone"),
      replies: z.int().optional().describe('How many more its thread has'),
    }),
  ),
});

/** Up to `limit` messages, and whether there are more. */
export async function take(source: AsyncIterable<Listed>, limit: number): Promise<{ taken: Listed[]; isCut: boolean }> {
  const taken: Listed[] = [];
  try {
    for await (const message of source) if (taken.push(message) > limit) break;
  } catch (error) {
    asSkillError(error);
  }
  return { isCut: taken.splice(limit).length > 0, taken };
}

export async function transcriptOf(
  workspace: Workspace,
  listed: Listed[],
  { channel, timezone }: { channel: string; timezone: string },
): Promise<z.output<typeof transcript>> {
  const spoken = listed.map(spokenOf);
  const names = await namesOf(
    workspace,
    spoken.flatMap((it) => [...(it.name ? [] : [it.by]), ...it.mentioned]),
    channel,
  );
  const clock = new Intl.DateTimeFormat('sv-SE', { timeZone: timezone, dateStyle: 'short', timeStyle: 'short' });
  const messages = spoken.map(({ by, name, text, quoted, files, ts }, at) => {
    const words = [text, ...quoted, ...files.map((file) => `(file: ${file.name})`)].filter(Boolean).join('\n');
    return {
      user: by,
      name: name ?? names[by] ?? by,
      text: withNamesBeside(words, { names }),
      ts,
      time: clock.format(Number(ts) * 1000),
      replies: listed[at]?.reply_count,
    };
  });
  return { text: messages.map(({ name, text }) => `${name}: ${text}`).join('\n'), messages };
}
