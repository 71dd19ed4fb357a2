import { type CellObject, SSF } from '@e965/xlsx';
import { isUnit } from './numbers.ts';
import { TYPED } from './source.ts';

type Writer = (value: number) => string;

const DAY_MS = 86_400_000;
/** Formats for codes rather than amounts: 00000, 000-00-0000, (###) ###-####, "INV-"0000. */
const CODE = /^[^#.]*00+$|[0#][-)] ?[0#]/;

/** Gives a cell's text as Excel shows it, except that dates are in ISO order and no number is rounded. */
export function cellWriter(date1904: boolean): (cell: CellObject) => string {
  const writers = new Map<string, Writer>();
  return ({ t: type, v: value, z, w: showing = '' }) => {
    if (type !== 'n') return type === 's' ? String(value) : showing;
    // The reader knows East Asian date formats only by the text that it made with them.
    const format = String(z ?? (showing.includes('/') ? 'yyyy' : showing.includes(':') ? 'h:mm' : 'General'));
    const write = writers.get(format) ?? writerFor(format, date1904);
    writers.set(format, write);
    return write(Number(value));
  };
}

function writerFor(format: string, date1904: boolean): Writer {
  const [positive = ''] = format
    .replace(/[_*].|\[\$([^\]-]*)[^\]]*\]/g, (_, sign) => (sign ? `"${sign}"` : ''))
    .split(';');
  const codes = positive.replace(/"[^"]*"|\\[^-) ]|\\|\[(?![hms]+\])[^\]]*\]|general/gi, '');
  if (/[ymdhs]/i.test(codes)) return (serial) => moment(serial, codes, date1904);
  if (codes.includes('%')) return (value) => typed(value * 100, '%');
  if (CODE.test(codes) && !/e/i.test(codes)) return (value) => SSF.format(format, value);
  const words = [...positive.matchAll(/"([^"]*)"|\p{Sc}/gu)].map(([sign, word = sign]) => word.trim());
  // Commas after the last digit scale what is shown, so the unit beside it is not that of the value.
  const unit = /[0#],+(?![0#])/.test(codes) ? undefined : words.find((word) => isUnit(word) && /^[^([]/.test(word));
  return (value) => typed(value, unit && ` ${unit}`);
}

/** Excel shows 15 digits. What it stores beyond them is float noise. */
function typed(value: number, unit = ''): string {
  return Number.isInteger(value) ? `${value}${unit}` : `${Number(value.toPrecision(15))}${unit}${TYPED}`;
}

function moment(serial: number, codes: string, date1904: boolean): string {
  const step = /s\.0/i.test(codes) ? 1 : 1000;
  const ms = Math.round((Math.abs(serial) * DAY_MS) / step) * step;
  const clock = new Date(ms % DAY_MS).toISOString().slice(11, ms % 1000 ? 23 : 19);
  if (codes.includes('['))
    return `${serial < 0 ? '-' : ''}${`${Math.floor(ms / 3.6e6)}`.padStart(2, '0')}${clock.slice(2)}`;
  const day = SSF.format('yyyy-mm-dd', Math.floor(ms / DAY_MS), { date1904 });
  if (serial < 0 || !day) return typed(serial);
  // A format that shows only the time may still stand on a real date, which is then kept.
  if (/[hs]/i.test(codes) && serial < (/[yd]/i.test(codes) ? 1 : 366)) return clock;
  return clock === '00:00:00' ? day : `${day} ${clock}`;
}
