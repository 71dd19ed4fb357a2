import type { KnownBlock } from '@slack/types';
import { titleOf } from '../../engine/record/status.ts';
import type { Overview } from '../../operations/overview.ts';
import { code, plain } from '../markup.ts';
import { context, label, section } from './blocks.ts';
import { renderCopy } from './copy.ts';
import { renderRuns, renderSkills, renderTemplates } from './listings.ts';
import { renderPrompt } from './prompt.ts';
import { placeName, renderSchedules } from './schedules.ts';

const MAX_BLOCKS = 100;

/** What waits comes first, and takes the room that the rest leaves. */
export function renderHome(home: Overview): KnownBlock[] {
  const { runs, schedules, skills, templates } = home;
  const rest = [
    ...(runs.length > 0 ? part('Your latest runs', renderRuns(runs).blocks) : []),
    ...(schedules.length > 0 ? part('Your schedules', renderSchedules(schedules, schedules.length).blocks) : []),
    ...(templates.length > 0 ? part('Templates', renderTemplates(templates).blocks) : []),
    ...part('Skills', renderSkills(skills).blocks),
  ];
  const intro = section('Mention me in a channel, or write to me here, and attach any files that the request needs.');
  // The introduction, a heading with its rule, and a closing note.
  const waiting = waitingBlocks(home, MAX_BLOCKS - rest.length - 4);
  return [intro, ...(waiting.length > 0 ? part('Waiting for you', waiting) : []), ...rest];
}

function part(title: string, blocks: KnownBlock[]): KnownBlock[] {
  return [{ type: 'header', text: label(title, 150) }, { type: 'divider' }, ...blocks];
}

function waitingBlocks({ waiting, unread }: Overview, room: number): KnownBlock[] {
  const blocks: KnownBlock[] = [];
  let left = waiting.length + unread;
  for (const item of waiting) {
    const next = promptBlocks(item);
    if (blocks.length + next.length > room) break;
    blocks.push(...next);
    left -= 1;
  }
  const note = `${unread > 0 ? 'Up to ' : ''}${left} more will show as you decide these.`;
  return left > 0 ? [...blocks, context(note)] : blocks;
}

/** Nobody approves what they could not see, so what needs its attachment gets no buttons here. */
function promptBlocks({ run, asked, isDirect }: Overview['waiting'][number]): KnownBlock[] {
  if (isDirect) {
    const { blocks, overflow } = renderCopy(run, asked);
    if (!overflow) return blocks;
    return [...blocks.slice(0, 1), section(`It is too long to show here. Decide on ${code(run.id)} in our messages.`)];
  }
  const { blocks, overflow } = renderPrompt(run, asked);
  const heading = `*${plain(titleOf(run))}* in ${placeName(run.request.channel)}`;
  if (overflow) return [section(`${heading}\nIt is too long to show here. Decide in the thread of ${code(run.id)}.`)];
  return [section(heading), ...blocks];
}
