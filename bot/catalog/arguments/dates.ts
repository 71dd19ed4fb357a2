/** Where and when the requester is. */
export interface Clock {
  timezone: string;
  now: number;
}

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const UNITS_MS: Record<string, number> = { minute: MINUTE_MS, hour: 60 * MINUTE_MS, day: DAY_MS, week: 7 * DAY_MS };
const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const NAMED_DAYS = new Map(
  Object.entries({ yesterday: -1, today: 0, tomorrow: 1, 前天: -2, 昨天: -1, 今天: 0, 明天: 1, 后天: 2 }),
);

// A "wall time" is what the requester's clock shows, held as if it were UTC, where every day has 24 hours.

/** `YYYY-MM-DD` for a day given in words, if they have one reading. `03/04/2026` and a bare weekday have two. */
export function resolveDate(text: string, clock: Clock): string | undefined {
  const day = wallDay(text.trim().toLowerCase(), clock);
  return day === undefined ? undefined : new Date(day).toISOString().slice(0, 10);
}

/** A UTC instant for a time on the requester's clock. Undefined if a change of clocks skips or repeats that time. */
export function resolveDateTime(text: string, clock: Clock): string | undefined {
  const words = text.trim().toLowerCase();
  const offset = words === 'now' ? 0 : offsetMs(words, /minute|hour/);
  const instant = offset === undefined ? instantOf(words, clock) : clock.now + offset;
  return instant === undefined ? undefined : `${new Date(instant).toISOString().slice(0, 19)}Z`;
}

/** Making a format costs far more than using one. */
const clocks = new Map<string, Intl.DateTimeFormat>();

/** Such as `Thursday 2026-12-31 19:23`. */
export function describeNow({ now, timezone }: Clock): string {
  const wall = wallTime(now, timezone);
  const weekday = WEEKDAYS[(new Date(wall).getUTCDay() + 6) % 7]?.replace(/^./, (first) => first.toUpperCase());
  return `${weekday} ${new Date(wall).toISOString().slice(0, 16).replace('T', ' ')}`;
}

function instantOf(words: string, clock: Clock): number | undefined {
  const match = /^(.{1,40}?)(?:t|,? at |,? )(\d{1,2})(?::([0-5]\d)(?::([0-5]\d))?)? ?(am|pm)?$/.exec(words);
  if (!match) return undefined;
  const [, dayWords = '', hourDigits = '', minutes, seconds, half] = match;
  const day = wallDay(dayWords, clock);
  const hour = Number(hourDigits);
  // "At 3" and "3:30" may be morning or afternoon.
  const isClear = half ? hour >= 1 && hour <= 12 : minutes !== undefined && hourDigits.length === 2 && hour < 24;
  if (day === undefined || !isClear) return undefined;

  const hours = half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour;
  const wall = day + (hours * 60 + Number(minutes ?? 0)) * MINUTE_MS + Number(seconds ?? 0) * 1000;
  const zoneOffsets = new Set([wall - DAY_MS, wall + DAY_MS].map((near) => wallTime(near, clock.timezone) - near));
  const instants = [...zoneOffsets].map((zone) => wall - zone).filter((at) => wallTime(at, clock.timezone) === wall);
  return instants.length === 1 ? instants[0] : undefined;
}

function wallDay(words: string, clock: Clock): number | undefined {
  const today = Math.floor(wallTime(clock.now, clock.timezone) / DAY_MS) * DAY_MS;
  const days = NAMED_DAYS.get(words) ?? daysToWeekday(words, today);
  const offset = days === undefined ? offsetMs(words, /day|week/) : days * DAY_MS;
  return offset === undefined ? writtenDay(words) : today + offset;
}

function offsetMs(words: string, units: RegExp): number | undefined {
  const [, ahead, count, unit = '', ago] = /^(in )?(\d{1,4}|an?) (minute|hour|day|week)s?( ago)?$/.exec(words) ?? [];
  if (!units.test(unit) || Boolean(ahead) === Boolean(ago)) return undefined;
  return (count?.startsWith('a') ? 1 : Number(count)) * (UNITS_MS[unit] ?? 0) * (ago ? -1 : 1);
}

/** "Next Friday" is clear only when the coming Friday is also the Friday of next week. */
function daysToWeekday(words: string, today: number): number | undefined {
  const [, which, name = ''] = /^(this|next|last) (\w+)$/.exec(words) ?? [];
  if (!WEEKDAYS.includes(name)) return undefined;
  const ahead = WEEKDAYS.indexOf(name) - ((new Date(today).getUTCDay() + 6) % 7);
  if (which === 'next') return ahead <= 0 ? ahead + 7 : undefined;
  if (ahead < 0) return undefined;
  return which === 'last' ? ahead - 7 : ahead;
}

const WRITTEN_DAYS = [
  /^(?<year>\d{4})[-/.年](?<month>\d{1,2})[-/.月](?<day>\d{1,2})日?$/,
  /^(?<month>[a-z]{3,})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})$/,
  /^(?<day>\d{1,2})(?:st|nd|rd|th)? (?<month>[a-z]{3,})\.?,? (?<year>\d{4})$/,
];

function writtenDay(words: string): number | undefined {
  const parts = WRITTEN_DAYS.map((form) => form.exec(words)?.groups).find(Boolean);
  if (!parts?.month) return undefined;
  const { year, month, day } = parts;
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month));
  const date = new Date(Date.UTC(Number(year), monthIndex, Number(day)));
  return date.getUTCMonth() === monthIndex && date.getUTCFullYear() === Number(year) ? date.getTime() : undefined;
}

export function wallTime(instant: number, timeZone: string): number {
  // Swedish writes dates in ISO order.
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  clocks.set(timeZone, clock);
  return Date.parse(`${clock.format(instant).replace(' ', 'T')}Z`);
}
