import { quoted } from '../../_shared/wording.ts';
import { formValue, type Reading } from './convert.ts';
import { DURATION } from './durations.ts';
import type { ReadOptions } from './options.ts';
import { type Source, shown } from './source.ts';
import type { Form, Survey } from './survey.ts';

export interface Column {
  name: string;
  /** Its name in SQL. It holds plain decimal digits, a date in ISO order, or text, so that nothing is rounded. */
  sql: string;
  type: 'number' | 'date' | 'text';
  /** Whether rows share a few values, as they do in a column of categories. */
  repeats?: boolean;
  /** Whether it has thousands of different values. */
  isVaried?: boolean;
  /** Whether it is known that no value needs quotes or a guard in a CSV file. */
  isPlain?: boolean;
  /** The currency, percent sign or unit that was taken off its numbers. */
  unit?: string;
  /** Of numbers: the longest fraction, and the largest size. */
  extent?: { decimals: number; largest: number };
  /** Of dates: the most that any says beyond its day. */
  clock?: 'local' | 'zoned';
  /** Why values that look like numbers or dates were kept as text, and how to settle that. */
  doubt?: { about: 'decimal_mark' | 'date_order' | 'values'; message: string };
}

type Settled = Omit<Column, 'name' | 'sql'> & { reading: Reading };
type AsText = (about?: NonNullable<Column['doubt']>['about'], form?: Form, problem?: string) => Settled;

/** What the rest of the file, and the user, can add to a column's own evidence. */
export interface Surroundings {
  source: Source;
  options: ReadOptions;
  /** The ways that some of the whole table's values can only be read in. */
  proven: { orders: (typeof ORDERS)[number][]; marks: (typeof MARKS)[number][] };
}

const ORDERS = ['dmy', 'mdy'] as const;
const MARKS = ['point', 'comma'] as const;
const DATE_NAME = /(?:^|[\s_])date(?:$|[\s_])|日期/i;
/** Spreadsheet day counts from 1954 to 2119. */
const SERIALS = { least: 20_000, most: 80_000 };
const CLOCK_NAME = /^time$|start|end|open|clos|arriv|depart|[\s_]at$|时间|时刻/i;
const ZONED = /:.*[Z+-]/i;

export function surroundingsOf(source: Source, options: ReadOptions, surveys: Survey[]): Surroundings {
  const numeric = surveys.filter((it) => it.forms.every(({ kind }) => kind !== 'other' && kind !== 'identifier'));
  const formsOf = (some: Survey[]): Form[] => some.flatMap(({ forms }) => forms);
  return { source, options, proven: { orders: provenOrders(formsOf(surveys)), marks: provenMarks(formsOf(numeric)) } };
}

export function settleColumn(name: string, { forms }: Survey, around: Surroundings): Settled {
  const count = (kind: Form['kind']): number => forms.reduce((sum, it) => sum + (it.kind === kind ? it.count : 0), 0);
  const [numbers, dates, others] = [count('number'), count('date'), count('other')];
  const asText: AsText = (about, form, problem) => {
    const place = `${around.source.lineWord} ${form?.line} of ${around.source.label}`;
    const message = `${quoted(shown(form?.text ?? ''))} in column ${name} (${place}) ${problem}`;
    return { type: 'text', reading: 'text', doubt: about && { about, message } };
  };
  if (count('identifier') > 0) return asText();
  const spans = forms.filter(({ text }) => DURATION.test(text));
  const span = spans.find(({ text }) => !CLOCK_NAME.test(name) || Number.parseInt(text, 10) > 24);
  if (span && spans.length === forms.filter(({ kind }) => kind !== 'missing').length) {
    return asText('values', span, 'was read as text. If it is hours and minutes, set durations=hours to add it up.');
  }
  if (dates > numbers && dates >= others) return dateColumn(forms, around, asText);
  return numbers > 0 && numbers >= others + dates ? numberColumn(name, forms, around, asText) : asText();
}

function dateColumn(forms: Form[], { options, proven }: Surroundings, asText: AsText): Settled {
  const stray = forms.find(({ kind }) => kind === 'other' || kind === 'number');
  if (stray) return asText('values', stray, 'is not a date, so the column was read as text.');
  const order = options.date_order ?? provenWay(provenOrders(forms), proven.orders).way;
  const open = forms.find(({ date }) => date?.dmy && date.mdy && date.dmy !== date.mdy);
  if (open && !order) {
    return asText('date_order', open, 'could have the day or the month first. Set date_order=dmy or date_order=mdy.');
  }
  const timed = forms.filter(({ text }) => text.includes(':'));
  const clock = timed.some(({ text }) => ZONED.test(text)) ? 'zoned' : timed[0] && 'local';
  return { type: 'date', clock, reading: order ?? 'dmy' };
}

function numberColumn(name: string, forms: Form[], around: Surroundings, asText: AsText): Settled {
  const stray = forms.find(({ kind }) => kind === 'other' || kind === 'date');
  if (stray && around.options.non_numbers !== 'skip') {
    const ifHeader = stray.line === 2 ? ' If it is the name of the column, set header_row=2.' : '';
    const problem = `is not a number, so the column was read as text. Fix it, or set non_numbers=skip.${ifHeader}`;
    return asText('values', stray, problem);
  }
  // $5 beside a bare 6 is plain enough. $5 beside €6, or 5% beside 0.06, cannot be added up.
  const nonZero = forms.filter(({ number }) => Number(number?.point ?? number?.comma ?? 0) !== 0);
  const first = nonZero.find(({ number }) => number?.unit);
  const unit = first?.number?.unit;
  const other = nonZero.find(({ number }) => number?.unit !== unit && (number?.unit || unit === '%'));
  const unlike = `has another unit than ${quoted(shown(first?.text ?? ''))}, so the column was read as text.`;
  if (first && other) return asText('values', other, unlike);
  const open = forms.find(({ number }) => number?.point && number.comma && number.point !== number.comma);
  const mark = decimalMark(forms, around, open);
  if (open && !mark) {
    const fix = 'Set decimal_mark=point or decimal_mark=comma.';
    return asText('decimal_mark', open, `could have a decimal mark or a thousands separator. ${fix}`);
  }
  const reading = mark ?? 'point';
  const values = forms.flatMap((form) => formValue(form, reading) ?? []);
  const decimals = values.reduce((most, digits) => Math.max(most, digits.split('.')[1]?.length ?? 0), 0);
  const largest = values.reduce((most, digits) => Math.max(most, Math.abs(Number(digits))), 0);
  const countsDays = DATE_NAME.test(name) && values.every((it) => +it >= SERIALS.least && +it <= SERIALS.most);
  if (countsDays) return { type: 'date', clock: decimals > 0 ? 'local' : undefined, reading };
  return { type: 'number', unit, extent: { decimals, largest }, reading };
}

function decimalMark(forms: Form[], { options, proven, source }: Surroundings, open?: Form): Reading | undefined {
  const { way, isOwn } = provenWay(provenMarks(forms), proven.marks);
  if (options.decimal_mark || way || isOwn) return options.decimal_mark ?? way;
  // Where commas separate the fields, the point is the decimal mark. Semicolons hint that it is not.
  return source.separator === ',' || (source.separator !== ';' && !open?.text.includes(',')) ? 'point' : undefined;
}

/** The one way that some of the column's values can only be read in, or failing that some of the whole table's. */
function provenWay<Way>(own: Way[], all: Way[]): { way?: Way; isOwn: boolean } {
  const isOwn = own.length > 0;
  const [way, rival] = isOwn ? own : all;
  return { way: rival ? undefined : way, isOwn };
}

function provenOrders(forms: Form[]): Surroundings['proven']['orders'] {
  return ORDERS.filter((way) => forms.some(({ date }) => date?.[way] && !(date.dmy && date.mdy)));
}

function provenMarks(forms: Form[]): Surroundings['proven']['marks'] {
  return MARKS.filter((way) => forms.some(({ number }) => number?.[way] && !(number.point && number.comma)));
}
