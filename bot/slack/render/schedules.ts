import { asText } from '../../catalog/templates/expressions.ts';
import type { ScheduleView } from '../../operations/triggers/schedule-view.ts';
import { shorten } from '../../shorten.ts';
import { code, plain, who } from '../markup.ts';
import { context, fallbackText, localTime, type Rendered, section } from './blocks.ts';

const HOW_TO_START = '`/project schedule TEMPLATE when="weekdays 09:00"` makes one.';
const HOW_TO_CHANGE = 'Change one with `/project pause ID`, `/project unpause ID` or `/project delete ID`.';

/** `total` counts those that are not shown too. */
export function renderSchedules(schedules: ScheduleView[], total: number): Rendered {
  if (total === 0)
    return { text: 'There are no schedules.', blocks: [section(`There are no schedules. ${HOW_TO_START}`)] };
  const rest = total - schedules.length;
  const more = rest > 0 ? `There are ${rest} more, which \`skillhand schedule list\` shows. ` : '';
  return {
    text: fallbackText(`Schedules: ${schedules.map(({ id, template }) => `${id} ${template}`).join(', ')}`),
    blocks: [...schedules.map((schedule) => section(describe(schedule))), context(more + HOW_TO_CHANGE)],
  };
}

export function placeName(channel: string): string {
  if (/^[CG][A-Z0-9]+$/.test(channel)) return `<#${channel}>`;
  return channel.startsWith('D') ? 'direct messages' : 'the command line';
}

function describe(schedule: ScheduleView): string {
  const { id, template, cron, timezone, user, channel, next_at: next, last_run: last, warning } = schedule;
  const values = Object.entries(schedule.parameters).map(([name, value]) => `${name}=${asText(value)}`);
  const facts = [
    next ? `Next: ${localTime(Date.parse(next))}` : '*Paused*',
    `as ${who(user)} in ${placeName(channel)}`,
    ...(last ? [`last run ${code(last.id)} ${last.status.replace('_', ' ')}`] : []),
  ];
  return [
    `${code(id)} *${plain(template)}* ${plain(shorten(values.join(' '), 100))}`.trim(),
    `${code(cron)} ${plain(timezone)} · ${facts.join(' · ')}`,
    ...(warning ? [`:warning: ${plain(shorten(warning, 150))}`] : []),
  ].join('\n');
}
