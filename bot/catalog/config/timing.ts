import { Cron, CronPattern } from 'croner';
import { messageOf, UsageError } from '../../errors.ts';
import { say } from '../../language/line.ts';

export interface Recurrence {
  /** Five fields, as `readTiming` returns them. Day of month and weekday are never both restricted. */
  cron: string;
  timezone: string;
}

const MIN_GAP_MINUTES = 5;
const EXAMPLES = say('schedule.examples');
const DAY_MS = 86_400_000;

const NUMBERS = '[\\d*,/-]+';
const NAMES = '(?:[\\d*,/-]|[a-z]{3})+';
/** What both homes' clocks understand: no seconds, years, `L`, `W` or `#`. */
const FIVE_FIELDS = new RegExp(`^${NUMBERS} ${NUMBERS} ${NUMBERS} ${NAMES} ${NAMES}$`);

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_SETS = new Map([
  ['day', '*'],
  ['daily', '*'],
  ['weekday', '1-5'],
  ['weekend', '0,6'],
]);

/** Reads a cron expression or a plain form as a cron expression whose months and weekdays are lists of numbers. */
export function readTiming(typed: string): string {
  const text = typed.trim().toLowerCase().replace(/[–—]/g, '-').replace(/\s+/g, ' ');
  const cron = text.length > 200 ? undefined : FIVE_FIELDS.test(text) ? text : cronOfWords(text);
  if (!cron) throw new UsageError(say('schedule.unreadable', { typed, examples: EXAMPLES }));

  const pattern = patternOf(cron);
  const [minute, hour, day] = cron.split(' ');
  const weekdays = fieldOf(pattern.dayOfWeek, 0);
  if (day !== '*' && cron.split(' ')[4] !== '*') throw new UsageError(say('schedule.bothDays'));
  if (shortestGapMinutes(pattern) < MIN_GAP_MINUTES)
    throw new UsageError(say('schedule.tooOften', { typed, minutes: MIN_GAP_MINUTES }));
  if (!new Cron(cron, { timezone: 'UTC' }).nextRun()) throw new UsageError(say('schedule.never', { typed }));
  return [minute, hour, day, fieldOf(pattern.month, 1), weekdays].join(' ');
}

export function nextTimes({ cron, timezone }: Recurrence, after: number, count: number): number[] {
  return new Cron(cron, { timezone }).nextRuns(count, new Date(after)).map(Number);
}

/** The latest due time that is not after `now`. */
export function lastDueTime({ cron, timezone }: Recurrence, now: number): number | undefined {
  const times = new Cron(cron, { timezone }).previousRuns(2, new Date(now + 1_000));
  return times.map(Number).find((time) => time <= now);
}

/** If the coming year's clock change skips one of its times of day: a daily cron for the time at which that runs. */
export function cronOfClockChange({ cron, timezone }: Recurrence, now: number): string | undefined {
  const { hour, minute } = patternOf(cron);
  const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'short', timeZone: timezone });
  const noons = nextTimes({ cron: '0 12 * * *', timezone }, now - DAY_MS, 368);
  const beforeShortDay = noons.find((noon, day) => (noons[day + 1] ?? Infinity) - noon < DAY_MS);
  if (beforeShortDay === undefined) return undefined;
  const daily = { cron: `${cron.split(' ', 2).join(' ')} * * *`, timezone };
  const times = nextTimes(daily, beforeShortDay, chosen(hour).length * chosen(minute).length);
  const walls = times.map((time) => clock.format(time).split(':').map(Number));
  const moved = walls.find(([h = 0, m = 0]) => !hour[h] || !minute[m]);
  return moved && `${moved[1]} ${moved[0]} * * *`;
}

export function wallTime(time: number, timeZone: string): string {
  const date = { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' } as const;
  const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  return new Date(time).toLocaleString('en-GB', { ...date, ...clock, timeZone }).replaceAll(',', '');
}

function cronOfWords(text: string): string | undefined {
  if (text === 'hourly' || text === 'every hour') return '0 * * * *';
  const [, count, unit] = /^every (\d+) (minute|hour)s?$/.exec(text) ?? [];
  if (unit) return intervalOf(Number(count), unit);

  const [, days = '', hour, minute, half] =
    /^(?:every |each |on )?(.+?) (?:at )?(\d\d?)(?::(\d\d))? ?([ap]m)?$/.exec(text) ?? [];
  const weekdays = days.split(/, ?(?:and )?| and /).map(weekdaysOf);
  // A bare "9" could be morning or evening.
  const isClear = half ? Number(hour) >= 1 && Number(hour) <= 12 : minute !== undefined;
  if (!isClear || weekdays.includes(undefined)) return undefined;
  const hour24 = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  return `${Number(minute ?? 0)} ${hour24} * * ${weekdays.join(',')}`;
}

/** Cron starts counting again each hour and each day, so any other interval would be uneven. */
function intervalOf(count: number, unit: string): string {
  const [cycle, cron] = unit === 'minute' ? [60, `*/${count} * * * *`] : [24, `0 */${count} * * *`];
  if (cycle % count !== 0) throw new UsageError(say('schedule.uneven', { unit, cycle }));
  if (count < cycle) return cron;
  return unit === 'minute' ? '0 * * * *' : '0 0 * * *';
}

function weekdaysOf(word: string): string | undefined {
  const singular = word.replace(/s$/, '');
  const index = WEEKDAYS.findIndex((name) => singular.length >= 3 && name.startsWith(singular));
  return index < 0 ? DAY_SETS.get(singular) : String(index);
}

function patternOf(cron: string): CronPattern {
  try {
    return new CronPattern(cron);
  } catch (error) {
    throw new UsageError(
      say('schedule.invalid', { reason: messageOf(error).replace('CronPattern: ', ''), examples: EXAMPLES }),
    );
  }
}

function chosen(flags: number[]): number[] {
  return flags.flatMap((flag, index) => (flag ? [index] : []));
}

function fieldOf(flags: number[], first: number): string {
  const numbers = chosen(flags).map((index) => index + first);
  return numbers.length === flags.length ? '*' : numbers.join(',');
}

function shortestGapMinutes({ hour, minute }: CronPattern): number {
  const times = chosen(hour).flatMap((h) => chosen(minute).map((m) => h * 60 + m));
  const firstOfNextDay = (times[0] ?? 0) + 24 * 60;
  return Math.min(...times.map((time, index) => (times[index + 1] ?? firstOfNextDay) - time));
}
