import { SkillError } from 'skillhand/skill';

/** Ends a fraction that the format itself typed as a number, so that no decimal mark is in question. */
export const TYPED = '\x1f';
/** Stands on an empty line, which DuckDB would skip without counting it. */
export const FILLER = '\u200b';
const UNSEEN = '\u200b\ufeff';
const ODD_SPACES = '\u00a0\u2007\u202f';
/** What a cell that looks empty may hold, for a character class. */
export const BLANKS = `\\s${UNSEEN}${ODD_SPACES}\u3000`;

/** What messages call a file, or one sheet of it, and what they should say of how it was read. */
export interface Origin {
  label: string;
  lineWord: 'line' | 'row' | 'record';
  sheet?: string;
  separator?: string;
  notes: string[];
  /** The rows whose formulas show them to be totals. */
  summaries?: number[];
}

/** A grid of text in the database, in the file's order. */
export interface Grid {
  table: string;
  /** Its columns. An empty cell is NULL. */
  cells: string[];
  size: number;
  /** SQL for a row's position, which counts from 1 as the user's editor does. */
  line: string;
  /** How many cells each of the first rows had before it was padded. */
  widths?: number[];
  /** The column names, where the format keeps them apart from the rows. */
  header?: string[];
}

export type Source = Origin & Grid;

export interface RawRow {
  line: number;
  /** Tidied. An empty cell is ''. */
  cells: string[];
}

const [ANY_UNSEEN, ANY_ODD_SPACE] = [new RegExp(`[${UNSEEN}]`, 'g'), new RegExp(`[${ODD_SPACES}]`, 'g')];

/** Removes what nobody can see: padding, zero-width and no-break spaces, and the two spellings of an accent. */
export function tidy(text: string): string {
  return text.replace(ANY_UNSEEN, '').replace(ANY_ODD_SPACE, ' ').normalize().trim();
}

/** `tidy` in SQL. The cheap tests come first, since nearly every cell passes them. */
export function tidySql(cell: string): string {
  const seen = `regexp_replace(regexp_replace(${cell}, '[${UNSEEN}]', '', 'g'), '[${ODD_SPACES}]', ' ', 'g')`;
  return `CASE WHEN strlen(${cell}) = length(${cell}) AND ${cell} >= '!' AND right(${cell}, 1) >= '!' THEN ${cell}
    WHEN NOT regexp_matches(${cell}, '^[${BLANKS}]|[${BLANKS}]$|[${UNSEEN}${ODD_SPACES}]') THEN nfc_normalize(${cell})
    ELSE nullif(nfc_normalize(trim(${seen}, e' \\t\\n\\r\u3000')), '') END`;
}

export function shown(cell: string): string {
  return cell.replace(TYPED, '');
}

export function refuseOver(limitMb: number, bytes: number, subject: string): void {
  if (bytes <= limitMb * 1e6) return;
  const size = `${subject} is ${Math.ceil(bytes / 1e6)} MB, and the limit is ${limitMb} MB.`;
  throw new SkillError(413, `${size} Send a smaller part of it; CSV has the highest limit.`);
}

export function tooLarge(label: string, limit: number, of: 'rows' | 'columns'): SkillError {
  const problem = `${label} has more than ${limit.toLocaleString('en')} ${of}, which is the limit.`;
  return new SkillError(413, `${problem} Send a smaller part of it.`);
}
