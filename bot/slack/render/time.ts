import type { Translate } from '../../language/line.ts';

export function duration(t: Translate, ms: number): string {
  if (ms < 1_000) return t('time.ms', { count: Math.round(ms) });
  if (ms < 60_000) return t('time.seconds', { count: (ms / 1_000).toFixed(1) });
  if (ms < 3_600_000) return t('time.minutes', { count: Math.round(ms / 60_000) });
  return t('time.hours', { count: (ms / 3_600_000).toFixed(1) });
}

/** Slack shows this in each reader's own time zone. */
export function localTime(t: Translate, time: number): string {
  const format = t('time.moment', { date: '{date_short_pretty}', time: '{time}' });
  return `<!date^${Math.floor(time / 1000)}^${format}|${new Date(time).toUTCString()}>`;
}
