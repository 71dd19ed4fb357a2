import type { AskedPrompt, Run } from '../../engine/record/run.ts';
import { plain, who } from '../markup.ts';
import { type Rendered, section } from './blocks.ts';
import { renderPrompt } from './prompt.ts';
import { placeName } from './schedules.ts';

/** An approval or a question for someone outside its thread. It shows what they decide on, and none of the conversation. */
export function renderCopy(run: Run, asked: AskedPrompt): Rendered {
  const { user, channel } = run.request;
  const original = renderPrompt(run, asked);
  const what = run.project ? `*${plain(run.project.template)}*` : 'A request';
  return { ...original, blocks: [section(`${what} by ${who(user)} in ${placeName(channel)}`), ...original.blocks] };
}
