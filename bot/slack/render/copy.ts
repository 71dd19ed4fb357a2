import type { AskedPrompt, Run } from '../../engine/record/run.ts';
import { type Language, translator } from '../../language/line.ts';
import { plain, who } from '../markup.ts';
import { type Rendered, section } from './blocks.ts';
import { renderPrompt } from './prompt.ts';
import { placeName } from './schedules.ts';

/** An approval or a question for someone outside its thread. It shows what they decide on, and none of the conversation. */
export function renderCopy(run: Run, asked: AskedPrompt, language: Language): Rendered {
  const t = translator(language);
  const { user, channel } = run.request;
  const original = renderPrompt(run, asked, language, true);
  const what = run.project ? `*${plain(run.project.template)}*` : t('prompt.aRequest');
  return {
    ...original,
    blocks: [
      section(t('prompt.copyHeading', { what, who: who(user), place: placeName(t, channel) })),
      ...original.blocks,
    ],
  };
}
