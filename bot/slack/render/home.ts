import type { KnownBlock } from '@slack/types';
import { titleOf } from '../../engine/record/status.ts';
import type { Translate } from '../../language/line.ts';
import type { Overview } from '../../operations/overview.ts';
import { code, plain } from '../markup.ts';
import { button, context, label, section } from './blocks.ts';
import { renderCopy } from './copy.ts';
import { renderRuns, renderSkills, renderTemplates } from './listings.ts';
import { renderPrompt } from './prompt.ts';
import { placeName, renderSchedules } from './schedules.ts';
import { renderSpending } from './spending.ts';
import { localTime } from './time.ts';

const MAX_BLOCKS = 100;
/** Slack takes a view of 250 kB, and the rest of the page needs some of that. */
const WAITING_BYTES = 150_000;
const MAX_NOTES_SHOWN = 15;

/** What waits comes first, and takes the room that the rest leaves. */
export function renderHome(t: Translate, home: Overview): KnownBlock[] {
  const { runs, schedules, skills, templates } = home;
  const rest = [
    ...(runs.length > 0 ? part(t('home.runs'), renderRuns(t, runs).blocks) : []),
    ...(schedules.length > 0 ? part(t('home.schedules'), renderSchedules(t, schedules, schedules.length).blocks) : []),
    ...(home.notes.length > 0 ? part(t('home.notes'), noteBlocks(t, home)) : []),
    ...(home.spending ? part(t('spending.title'), renderSpending(t, home.spending).blocks) : []),
    ...(home.connections.length > 0 ? part(t('home.connections'), connectionBlocks(t, home)) : []),
    ...(templates.length > 0 ? part(t('home.templates'), renderTemplates(t, templates).blocks) : []),
    ...part(t('home.skills'), renderSkills(t, skills).blocks),
  ];
  const intro = section(t('home.intro'));
  // The introduction, a heading with its rule, and a closing note.
  const waiting = waitingBlocks(t, home, MAX_BLOCKS - rest.length - 4);
  return [intro, ...(waiting.length > 0 ? part(t('home.waiting'), waiting) : []), ...rest];
}

function part(title: string, blocks: KnownBlock[]): KnownBlock[] {
  return [{ type: 'header', text: label(title, 150) }, { type: 'divider' }, ...blocks];
}

function connectionBlocks(t: Translate, { connections }: Overview): KnownBlock[] {
  return connections.map(({ name, connectedAt, account, isVoid }) =>
    section(
      [
        t(isVoid ? 'home.connectionVoid' : 'home.connectedSince', {
          name: plain(name),
          time: localTime(t, connectedAt),
        }),
        ...(account ? [plain(account)] : []),
      ].join(' · '),
      button(t('button.disconnect'), 'disconnect', { connection: name }),
    ),
  );
}

function noteBlocks(t: Translate, { notes }: Overview): KnownBlock[] {
  const shown = notes.slice(-MAX_NOTES_SHOWN).map(({ id, text, channel }) => {
    const lines = `${plain(text)}\n_${t('home.notedIn', { place: placeName(t, channel) })}_`;
    return section(lines, button(t('home.forget'), 'forget', { note: id }));
  });
  const count = notes.length - shown.length;
  return count > 0 ? [context(t('home.olderNotes', { count })), ...shown] : shown;
}

function waitingBlocks(t: Translate, { waiting, unread }: Overview, room: number): KnownBlock[] {
  const blocks: KnownBlock[] = [];
  let left = waiting.length + unread;
  for (const item of waiting) {
    const next = promptBlocks(t, item);
    if (blocks.length + next.length > room || Buffer.byteLength(JSON.stringify([blocks, next])) > WAITING_BYTES) break;
    blocks.push(...next);
    left -= 1;
  }
  const note = t('home.more', { unread, left });
  return left > 0 ? [...blocks, context(note)] : blocks;
}

/** Nobody approves what they could not see, so what needs its attachment gets no buttons here. */
function promptBlocks(t: Translate, { run, asked, isDirect }: Overview['waiting'][number]): KnownBlock[] {
  if (isDirect) {
    const { blocks, overflow } = renderCopy(run, asked, t.language);
    if (!overflow) return blocks;
    return [...blocks.slice(0, 1), section(t('home.tooLongDirect', { run: code(run.id) }))];
  }
  const { blocks, overflow } = renderPrompt(run, asked, t.language);
  const heading = t('place.in', {
    what: `*${plain(titleOf(run, t.language))}*`,
    place: placeName(t, run.request.channel),
  });
  if (overflow) return [section(`${heading}\n${t('home.tooLong', { run: code(run.id) })}`)];
  return [section(heading), ...blocks];
}
