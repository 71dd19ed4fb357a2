import { asText } from '../../catalog/templates/expressions.ts';
import { list, type Translate } from '../../language/line.ts';
import type { ScheduleView } from '../../operations/triggers/schedule-view.ts';
import { shorten } from '../../shorten.ts';
import { code, plain, who } from '../markup.ts';
import { context, fallbackText, type Rendered, section } from './blocks.ts';
import { localTime } from './time.ts';

/** `total` counts those that are not shown too. */
export function renderSchedules(t: Translate, schedules: ScheduleView[], total: number): Rendered {
  const none = t('schedule.none');
  if (total === 0)
    return { text: none, blocks: [section(t.word(list('sentences', [none, t('schedule.howToStart')])))] };
  const rest = total - schedules.length;
  const notes = list('sentences', [rest > 0 && t('schedule.more', { count: rest }), t('schedule.howToChange')]);
  return {
    text: fallbackText(t('schedule.list', { names: schedules.map(({ id, template }) => `${id} ${template}`) })),
    blocks: [...schedules.map((schedule) => section(describe(t, schedule))), context(t.word(notes))],
  };
}

export function placeName(t: Translate, channel: string): string {
  if (/^[CG][A-Z0-9]+$/.test(channel)) return `<#${channel}>`;
  return channel.startsWith('D') ? t('place.direct') : t('place.commandLine');
}

function describe(t: Translate, schedule: ScheduleView): string {
  const { id, template, cron, timezone, user, channel, next_at: next, last_run: last, warning } = schedule;
  const values = Object.entries(schedule.parameters).map(([name, value]) => `${name}=${asText(value)}`);
  const facts = [
    next ? t('schedule.next', { time: localTime(t, Date.parse(next)) }) : t('schedule.paused'),
    t('schedule.owner', { who: who(user), place: placeName(t, channel) }),
    ...(schedule.declared ? [code('skillhand.yaml')] : []),
    ...(last
      ? [t('schedule.lastRun', { run: code(last.id), status: t(`status.${last.status}`).replaceAll('_', ' ') })]
      : []),
  ];
  return [
    `${code(id)} *${plain(template)}* ${plain(shorten(values.join(' '), 100))}`.trim(),
    `${code(cron)} ${plain(timezone)} · ${facts.join(' · ')}`,
    ...(warning ? [`:warning: ${plain(shorten(t.word(warning), 150))}`] : []),
  ].join('\n');
}
