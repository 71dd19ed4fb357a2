import { en, type ParsedResult, zh } from 'chrono-node';
import { DateTime } from 'luxon';
import type { DateOrder, Status } from './items.ts';

/** Bounds the parser's work on a very long line. */
const MAX_SEARCHED_CHARACTERS = 1000;
const NUMERIC_DATE = /(?<![\w./-])(\d{1,2})(?:\/(\d{1,2})(?:\/\d{2,4})?|[.-](\d{1,2})[.-]\d{4})(?![\w/]|[.-]\d)/g;
const DATE_SHAPED = /(?<![\w./-])(?:20\d\d[/.-]\d{1,2}[/.-]\d{1,2}|\d{1,2}[/.-]\d{1,2}[/.-]20\d\d)(?![\w/-])/;
/** Links, paths, code and versions hold digits that only look like dates. */
const NOT_PROSE = /\bhttps?:\/\/\S+|`[^`]*`|\b(?:v|version )\d[\d.]*/gi;
/** The parser knows a range of Chinese dates only by a plain hyphen. */
const RANGE_DASH = /(?<=[日号] ?)[–—](?= ?\d)/g;
const DURATION = /^(?:now|(?:for|within) .*|.*\b(?:seconds?|secs?|minutes?|mins?|hours?|hrs?)\b.*|[\d.]+ ?[a-z]+)$/i;
const WHOLE_PERIOD = /^(?:the )?(?:this|last|next|past) (?:\w+ )?(?:week|month|quarter|year|days)s?$|weekend|weekday/i;
const DEADLINE_BEFORE = /(?:\b(?:by|due|until|before|till)|截止|最晚):?\s*$/i;
/** In capitals only: the parser would take the "eat" of "10am eat lunch" for East Africa Time. */
const WRITTEN_ZONE = /[\dmM] ?\(?(?![AP]M)[A-Z]{2,5}\b|\dZ$|:\d\d ?[+-]\d\d:?\d\d$/;

export interface DateSearch {
  /** The day that relative words count from, in the caller's zone. */
  anchor: DateTime;
  /** How many days follow the anchor, under a heading that is a range of dates. */
  spanDays?: number;
  order?: DateOrder;
  status?: Status;
}

export interface FoundDate {
  index: number;
  written: string;
  /** Absent when the text is a date that cannot be read, and `problem` says why. */
  day?: DateTime;
  spanDays?: number;
  time?: string;
  problem?: string;
}

/** The order that the notes' own dates prove, such as 25/03, unless they contradict each other. */
export function provenOrder(notes: string): DateOrder | undefined {
  const orders = new Set<DateOrder>();
  for (const line of notes.split(/[\r\n]/)) {
    for (const { 0: written, 1: first, 2: slashed, 3: dotted, index } of line.matchAll(NUMERIC_DATE)) {
      if (isFraction(written, line, index)) continue;
      const [a, b] = [Number(first), Number(slashed ?? dotted)];
      if (a > 12 && a <= 31 && b <= 12) orders.add('day_first');
      if (b > 12 && b <= 31 && a <= 12) orders.add('month_first');
    }
  }
  return orders.size === 1 ? [...orders][0] : undefined;
}

export function findDate(line: string, search: DateSearch): FoundDate | undefined {
  const text = line
    .slice(0, MAX_SEARCHED_CHARACTERS)
    .replace(NOT_PROSE, (match) => '¦'.repeat(match.length))
    .replace(RANGE_DASH, '-');
  // The parser works on the caller's wall clock, labelled UTC, so that this machine's zone plays no part.
  const { year, month, day } = search.anchor;
  const reference = { instant: new Date(Date.UTC(year, month - 1, day, 12)), timezone: 0 };
  const parsers = [search.order === 'day_first' ? en.GB : en.casual];
  if (/\p{Script=Han}/u.test(text)) parsers.unshift(zh.casual);

  const dates = parsers.flatMap((parser) => parser.parse(text, reference)).filter((result) => isDate(result, text));
  const [result] = dates.sort((a, b) => a.index - b.index || b.text.length - a.text.length);
  if (!result) {
    const shaped = DATE_SHAPED.exec(text);
    return shaped ? { index: shaped.index, written: shaped[0], problem: 'is not a date. Correct it' } : undefined;
  }
  const found = { index: result.index, written: result.text };
  if (!search.order && isAmbiguous(result.text)) {
    return { ...found, problem: 'could be day or month first. Set date_order to day_first or month_first' };
  }
  const spanDays = result.end ? daysBetween(result.start.date(), result.end.date()) : undefined;
  return { ...found, spanDays, ...resolve(result, text, search) };
}

/** The parser may put the ends of a range in the wrong years. */
function daysBetween(start: Date, end: Date): number {
  return ((Math.round((end.getTime() - start.getTime()) / 86_400_000) % 365) + 365) % 365;
}

function isDate({ start, text: written, index }: ParsedResult, line: string): boolean {
  if (!start.isCertain('day') && !start.isCertain('weekday')) return false;
  if (/^\d{1,2}(?:st|nd|rd|th)? ?(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)/i.test(written)) return true;
  const isPlainWord = /^(?:sat|sun|wed)$/.test(written);
  return !isPlainWord && !DURATION.test(written) && !WHOLE_PERIOD.test(written) && !isFraction(written, line, index);
}

/** "3/4 of the tests" and "24/7" are no dates. Without a year, only the place in the line can tell. */
function isFraction(written: string, line: string, index: number): boolean {
  if (!/^\d{1,2}\/\d{1,2}$/.test(written)) return false;
  const before = line.slice(Math.max(0, index - 20), index);
  const after = line.slice(index + written.length, index + written.length + 3);
  const leadsLine = /^[\s#*•-]*$/.test(before) && /^\s*(?:[:：–—(（*-]|$)/.test(after);
  return !leadsLine && !DEADLINE_BEFORE.test(before) && !/\b(?:on|week of) $/i.test(before);
}

function isAmbiguous(written: string): boolean {
  const [match] = written.matchAll(NUMERIC_DATE);
  const [a, b] = [Number(match?.[1]), Number(match?.[2] ?? match?.[3])];
  return a <= 12 && b <= 12 && a !== b;
}

function resolve(result: ParsedResult, line: string, search: DateSearch): { day: DateTime; time?: string } {
  const { start, text } = result;
  const [year, month, day, hour, minute] = (['year', 'month', 'day', 'hour', 'minute'] as const).map(
    (part) => start.get(part) ?? 0,
  );
  const isBareWeekday = !start.isCertain('day') && !/this|last|next|past|[上下本这]/i.test(text);
  const date = isBareWeekday
    ? dayOfWeek(result, line, search)
    : withLikelyYear(search.anchor.set({ year, month, day }), result, search);
  if (!start.isCertain('hour')) return { day: date };

  const offset = WRITTEN_ZONE.test(text) ? start.get('timezoneOffset') : null;
  const moment =
    offset === null
      ? date.set({ hour, minute })
      : DateTime.utc(date.year, date.month, date.day, hour ?? 0, minute ?? 0)
          .minus({ minutes: offset })
          .setZone(date.zone);
  return { day: moment.startOf('day'), time: moment.toFormat('HH:mm') };
}

/** "Friday" is in the anchor's week, except that plans and deadlines lie ahead and finished work behind. */
function dayOfWeek({ start, index, text }: ParsedResult, line: string, search: DateSearch): DateTime {
  const { anchor, status, spanDays = 0 } = search;
  const daysOn = (start.get('weekday') || 7) - anchor.weekday;
  if (spanDays > 0 && (daysOn + 7) % 7 <= spanDays && status !== 'todo') return anchor.plus({ days: (daysOn + 7) % 7 });
  const day = anchor.plus({ days: daysOn });
  const isDeadline = DEADLINE_BEFORE.test(line.slice(0, index)) || /^之?前/.test(line.slice(index + text.length));
  if (status === 'done') return day > anchor ? day.minus({ weeks: 1 }) : day;
  return (isDeadline || status === 'todo') && day < anchor ? day.plus({ weeks: 1 }) : day;
}

/** The nearest year, unless a weekday beside the date, or the work being done or planned, tells better. */
function withLikelyYear(date: DateTime, { start }: ParsedResult, { anchor, status }: DateSearch): DateTime {
  if (start.isCertain('year')) return date;
  const distance = (day: DateTime): number => Math.abs(day.diff(anchor).toMillis());
  const years = [0, -1, 1].map((years) => date.plus({ years })).filter(({ day }) => day === date.day);
  const fits = (day: DateTime): boolean => {
    if (start.isCertain('day') && start.isCertain('weekday')) return day.weekday % 7 === start.get('weekday');
    if (status === 'done') return day <= anchor.plus({ months: 1 });
    return status !== 'todo' || day >= anchor.minus({ months: 3 });
  };
  return years.sort((a, b) => distance(a) - distance(b)).find(fits) ?? date;
}
