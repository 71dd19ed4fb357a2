import { type Liquid, toValue } from 'liquidjs';
import { wallTime } from '../arguments/dates.ts';

export type Filter = Extract<Parameters<Liquid['registerFilter']>[1], (...args: never[]) => unknown>;

/** A zone's name, or its minutes behind UTC. */
type Zone = string | number;

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** No zone changed its clocks on this day. */
const QUIET_DAY = Date.UTC(2001, 0, 15);
const DEFAULT_FORMAT = '%A, %B %-e, %Y at %-l:%M %P %z';
/** Liquid would write these in the host's language. */
const LOCAL_FORMS: Record<string, string> = { x: '%-m/%-d/%Y', X: '%-I:%M:%S %p', c: '%-m/%-d/%Y, %-I:%M:%S %p' };
const CODE = /%[-_0^#:]*\d*[EO]?(.)/g;
const NAMES_ITS_ZONE = /:\d\d(?:\.\d+)? ?(?:[ap]m ?)?(?:z\b|[+-]\d\d|(?:utc?|gmt|[ecmp][sd]t)\b)/i;

/** Liquid's `date`, in the run's zone and the same on any host. */
export function dateFilter(formatDate: Filter): Filter {
  return function (given, format = DEFAULT_FORMAT, wanted?: Zone) {
    const fact = (name: string): string | undefined => this.context.getSync(['run', name]) as string | undefined;
    const home = fact('timezone') ?? 'UTC';
    const zone = wanted ?? home;
    // `now` is when the run began. A value that moved would never match the one that was approved.
    const value = given === 'now' || given === 'today' ? fact('started_at') : toValue(given);
    const instant = instantOf(String(value), home, zone);
    if (Number.isNaN(instant)) return given;

    // Liquid passes through the host's clock, which lacks an hour each spring. So it gets the day and the time apart.
    const ahead = offsetMs(instant, zone);
    const day = Math.floor((instant + ahead) / DAY_MS) * DAY_MS;
    const sourceOf = (code: string): number => {
      if (code === 's') return instant;
      return /[HIklLMNpPS]/.test(code) ? QUIET_DAY + instant - day : day + DAY_MS / 2 - ahead;
    };
    const write = (codes: string): string =>
      codes.replace(CODE, (whole, code: string) => {
        if (code === 'Z' && typeof zone === 'string') return zone;
        const form = LOCAL_FORMS[code];
        return form ? write(form) : formatDate.call(this, new Date(sourceOf(code)), whole, -ahead / MINUTE_MS);
      });
    return write(String(format ?? DEFAULT_FORMAT));
  };
}

/** A time that names no zone is on the run's clock, and a bare day is that day wherever it is shown. */
function instantOf(text: string, home: Zone, shownIn: Zone): number {
  if (/^-?\d+(\.\d+)?$/.test(text)) return new Date(Number(text) * 1000).getTime();
  if (NAMES_ITS_ZONE.test(text)) return Date.parse(text);
  const wall = Date.parse(`${text.replace(/(?<=\d)T(?=\d)/, ' ')} UTC`);
  if (Number.isNaN(wall)) return wall;
  const zone = text.includes(':') ? home : shownIn;
  const candidates = [wall - DAY_MS, wall + DAY_MS].map((near) => wall - offsetMs(near, zone));
  return candidates.find((at) => at + offsetMs(at, zone) === wall) ?? Math.max(...candidates);
}

function offsetMs(instant: number, zone: Zone): number {
  if (typeof zone === 'number') return -zone * MINUTE_MS;
  return wallTime(instant, zone) - Math.floor(instant / 1000) * 1000;
}
