import { type Database, literal, matches } from './database.ts';
import { CLOCK, DATE_LIKE, type DateReading, readDate } from './dates.ts';
import { unguarded } from './formula-guard.ts';
import { isIdentifier, NUMBER_LIKE, type NumberReading, readNumber, usualNumbers } from './numbers.ts';
import { BLANKS, type RawRow, type Source, tidy, tidySql } from './source.ts';

/** These mean "no value" among numbers and dates. Among text, NA may well be North America. */
export const NO_VALUE = /^(?:n\/?a|n\.a\.|nan|null|none|nil|[-–—]+|\\N|#[A-Z/0]+[!?]?|无|)$/i;
/** A column with more different values than this, in a sample of ten times as many, is surveyed by their forms. */
const FEW_VALUES = 2000;
/** The key of text that needs no tidying, quotes or guard. One test finds it, and most text is so. */
export const PLAIN = 'text:plain';
const NOT_PLAIN = /^\W| $|[^ -~]|[",;]/;

/** The cells of a column that are read alike, such as all that go "#,###.##". One of them speaks for the rest. */
export interface Form {
  key: string;
  written: string;
  text: string;
  line: number;
  count: number;
  kind: 'number' | 'date' | 'identifier' | 'missing' | 'other';
  number?: NumberReading;
  date?: DateReading;
}

/** Accounts for every cell of a column. */
export interface Survey {
  cell: string;
  /** SQL for the key of a cell's form. With few values, each is a form and its own key. */
  key: string;
  /** In the order of the file. */
  forms: Form[];
}

export function meansNoValue(cell: string): boolean {
  return NO_VALUE.test(cell);
}

export async function surveyColumns(db: Database, source: Source, width: number, sample: RawRow[]): Promise<Survey[]> {
  const { table, line, size } = source;
  const cells = source.cells.slice(0, width);
  const counting = `SELECT ${cells.map((cell) => `count(DISTINCT ${cell})::INT`)} FROM ${table}
    WHERE hash(rowid) % ${Math.ceil(size / FEW_VALUES / 10)} = 0`;
  const [distinct = []] = size > FEW_VALUES ? await db.rows<number[]>(counting) : [];
  const surveys = cells.map((cell, at): Survey => {
    const texts = sample.flatMap((row) => row.cells[at] || []);
    return { cell, key: (distinct[at] ?? 0) > FEW_VALUES ? formKey(cell, texts) : cell, forms: [] };
  });
  const byColumn = ({ cell, key }: Survey, at: number): string => {
    // The greatest speaks for its form, since it bounds the others and is not 0 unless all are.
    const speaker = key === cell ? `${cell}, min(${line})` : `max(${cell}), arg_max(${line}, ${cell})`;
    return `SELECT ${at}, ${key}, ${speaker}::INT, count(*)::INT FROM ${table} WHERE ${cell} IS NOT NULL GROUP BY 2`;
  };
  // For a small table, planning a query for each column takes longer than the work.
  const atOnce = `SELECT place::INT, cell, cell, min(n)::INT, count(*)::INT FROM (SELECT ${line} AS n,
    unnest(range(${cells.length})) AS place, unnest([${cells}]) AS cell FROM ${table}) WHERE cell IS NOT NULL GROUP BY place, cell`;
  const sql = size > FEW_VALUES ? surveys.map(byColumn).join(' UNION ALL ') : atOnce;
  const rows = await db.rows<[number, string, string, number, number]>(sql);
  for (const [at, key, written, line, count] of rows.sort((a, b) => a[3] - b[3])) {
    const text = source.separator ? unguarded(tidy(written)) : tidy(written);
    const isOther = key !== written && key.startsWith('text:');
    surveys[at]?.forms.push({ key, written, text, line, count, ...(isOther ? { kind: 'other' } : classify(text)) });
  }
  return surveys;
}

/** Keeps all that a reading depends on: a number's layout, all of a date but its minutes, and whether text is tidy. */
function formKey(cell: string, sample: string[]): string {
  const anyOf = (patterns: RegExp[]): string =>
    `^[${BLANKS}]*(?:${patterns.map(({ source }) => source.slice(1, -1)).join('|')})[${BLANKS}]*$`;
  const padded = (...patterns: RegExp[]): string => matches(cell, new RegExp(anyOf(patterns), 'i'));
  const isSpecial = matches(cell, new RegExp(`${anyOf([NUMBER_LIKE, DATE_LIKE, NO_VALUE])}|${NOT_PLAIN.source}`, 'i'));
  const isText = classify(sample[0] ?? '').kind === 'other' && !NOT_PLAIN.test(sample[0] ?? '');
  const usual = usualNumbers(sample);
  const layout = `concat(left(${cell}, ${usual?.start}), '|', strlen(${cell}) * 4096 + strpos(${cell}, '.') * 64 + strpos(${cell}, ','))`;
  return `CASE ${isText ? `WHEN NOT ${isSpecial} THEN '${PLAIN}'` : ''} ${usual ? `WHEN ${matches(cell, usual.pattern)} THEN ${layout}` : ''}
    WHEN NOT ${padded(NUMBER_LIKE, DATE_LIKE, NO_VALUE)} THEN if(${tidySql(cell)} = ${cell} AND NOT ${cell} ^@ '''', 'text:tidy', 'text:untidy')
    WHEN ${padded(DATE_LIKE)} THEN regexp_replace(${cell}, ${literal(CLOCK.source)}, ':') || strlen(${cell})
    ELSE translate(${cell}, '023456789', '111111111') || ${matches(cell, /^\D*0/)} || regexp_extract(${cell}, '\\d([eE][-+]?\\d+)', 1) END`;
}

function classify(text: string): Pick<Form, 'kind' | 'number' | 'date'> {
  if (meansNoValue(text)) return { kind: 'missing' };
  if (isIdentifier(text)) return { kind: 'identifier' };
  const date = readDate(text);
  const number = date ? undefined : readNumber(text);
  return date ? { kind: 'date', date } : { kind: number ? 'number' : 'other', number };
}
