/** A cell's value under each order that fits it, as `2026-03-04` or `2026-03-04 09:30:00`, with any offset kept. */
export interface DateReading {
  dmy?: string;
  mdy?: string;
}

export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const YEAR_FIRST = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)/;
const DAY_THEN_NAME = /^(?<day>\d\d?)(?:st|nd|rd|th)?[- ](?<name>[a-z]{3,9})\.?,?[- ](?<year>\d{4}|\d\d)(?!\d)/i;
const NAME_THEN_DAY = /^(?<name>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/i;
const TIME = /^(?:T|,? +)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)? ?(Z|[-+]\d\d(?::?\d\d)?)?$/i;
const MONTH_DAYS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** Holds for every date that `readDate` takes, and for little else. */
export const DATE_LIKE =
  /^(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d\d?\w{0,2}\W[a-z]{3,9}\W+\d+|[a-z]{3,9}\W+\d\w{0,3}\W+\d{4})(?:[T\W]+\d\d?:.{2,28})?$/i;
/** The minutes and seconds of a time. */
export const CLOCK = /:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?/;

export function readDate(text: string): DateReading | undefined {
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) {
    const [date, year, month, day] = yearFirst;
    return eitherOrder(moment(year, month, day, text.slice(date.length)));
  }
  const yearLast = YEAR_LAST.exec(text);
  if (yearLast) return readYearLast(yearLast, text.slice(yearLast[0].length));

  const named = DAY_THEN_NAME.exec(text) ?? NAME_THEN_DAY.exec(text);
  if (!named?.groups) return undefined;
  const { day, name = '', year } = named.groups;
  const month = MONTHS.findIndex((full) => full.startsWith(name.toLowerCase())) + 1;
  return eitherOrder(moment(year, String(month), day, text.slice(named[0].length)));
}

function readYearLast([date, first, mark, second, year]: RegExpExecArray, rest: string): DateReading | undefined {
  const looksLikeVersion = mark === '.' && year?.length === 2 && date.length < 8;
  if (looksLikeVersion) return undefined;
  const dmy = moment(year, second, first, rest);
  // Everyone who writes dates with dots puts the day first.
  if (mark === '.') return eitherOrder(dmy);
  const mdy = moment(year, first, second, rest);
  return (dmy ?? mdy) ? { dmy, mdy } : undefined;
}

function eitherOrder(value: string | undefined): DateReading | undefined {
  return value ? { dmy: value, mdy: value } : undefined;
}

function moment(year = '', month = '', day = '', rest = ''): string | undefined {
  // Excel's rule for two-digit years.
  const fullYear = year.length === 4 ? year : `${Number(year) < 30 ? 20 : 19}${year}`;
  if (!dayExists(Number(fullYear), Number(month), Number(day))) return undefined;
  const date = `${fullYear}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  if (rest === '') return date;

  const time = TIME.exec(rest);
  if (!time) return undefined;
  const [, hour, minute, second = '00', half, zone = ''] = time;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  return `${date} ${String(hours).padStart(2, '0')}:${minute}:${second}${zone.toUpperCase()}`;
}

function dayExists(year: number, month: number, day: number): boolean {
  if (month === 2 && day === 29) return new Date(Date.UTC(year, 1, 29)).getUTCMonth() === 1;
  return day >= 1 && day <= (MONTH_DAYS[month - 1] ?? 0);
}
