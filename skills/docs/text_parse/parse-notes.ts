import { DateTime } from 'luxon';
import { SkillError } from 'skillhand/skill';
import { type FoundDate, findDate, provenOrder } from './dates.ts';
import type { DateOrder, Item, Status } from './items.ts';
import { type Entry, LABEL_LEVEL, outline } from './outline.ts';
import { impliedStatus, labelledStatus } from './status.ts';

const MAX_ENTRIES = 5000;
const EDGE_PUNCTUATION = /^[\s:：,，、()（）|–—-]+|[\s:：,，、(（|–—-]+$/g;
const WEEKDAY_ONLY =
  /^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|(?:周|星期)[一二三四五六日天])[)）]?$/i;

interface Settings {
  timezone: string;
  today?: string;
  order?: DateOrder;
}

/** What a heading passes on to all that is under it. */
interface Scope {
  level: number;
  /** Null under a heading whose date cannot be read. */
  day?: DateTime | null;
  /** Whether `day` comes from this very heading. */
  isDated?: boolean;
  spanDays?: number;
  section?: string;
  status?: Status;
}

type DateFinder = (entry: Entry, scope: Scope, status?: Status) => FoundDate | undefined;

export function parseNotes(notes: string, settings: Settings): { items: Item[]; unclear: string[] } {
  const entries = outline(notes);
  if (entries.length > MAX_ENTRIES) {
    throw new SkillError(413, `The notes have ${entries.length} lines and the limit is ${MAX_ENTRIES}. Split them.`);
  }
  const zone = settings.timezone;
  const today = (settings.today ? DateTime.fromISO(settings.today, { zone }) : DateTime.now().setZone(zone)).startOf(
    'day',
  );
  const order = settings.order ?? provenOrder(notes);
  const find: DateFinder = ({ text }, { day, spanDays }, status) => {
    const found = findDate(text, { anchor: day ?? today, spanDays, order, status });
    // "Tomorrow" has no meaning under a heading whose own date is unclear.
    return day === null && found?.day && !/\d{4}/.test(found.written) ? undefined : found;
  };

  const items: Item[] = [];
  const unclear: string[] = [];
  let scopes: Scope[] = [];
  let lastHeadingDay: DateTime | undefined;
  for (const entry of entries) {
    const level = headingLevel(entry, scopes, find);
    if (level !== undefined) scopes = scopes.filter((scope) => scope.level < level);
    const scope = scopes.at(-1) ?? { level: 0 };
    const status = entry.status ?? labelledStatus(entry.text).status ?? impliedStatus(entry.text, scope.status);
    // "3 March" takes its year from the heading before it, but "Yesterday" does not count from there.
    const followsHeading = level !== undefined && /\d/.test(entry.text);
    const found = find(entry, followsHeading ? { level, day: scope.day ?? lastHeadingDay } : scope, status);
    if (followsHeading) lastHeadingDay = found?.day ?? lastHeadingDay;
    if (found?.problem) unclear.push(`Line ${entry.line}: ${found.written} ${found.problem}.`);
    if (level === undefined) items.push(itemOf(entry, scope, found));
    else scopes.push(scopeOf(entry, { ...scope, level }, found));
  }
  return { items, unclear };
}

/** A line that is only a date or a status is a heading too. Of two unmarked kinds, the first one met is the outer. */
function headingLevel(entry: Entry, scopes: Scope[], find: DateFinder): number | undefined {
  if (entry.isBullet) return undefined;
  if (entry.level !== undefined && entry.level < LABEL_LEVEL) return entry.level;
  const found = entry.text.length <= 60 ? find(entry, { level: 0 }) : undefined;
  const isBare = found ? withoutDate(entry.text, found) === '' : isStatusOnly(entry.text);
  if (entry.level === undefined && !isBare) return undefined;

  const labels = scopes.filter((scope) => scope.level >= LABEL_LEVEL);
  const sibling = labels.find((scope) => scope.isDated === (found !== undefined));
  return sibling?.level ?? LABEL_LEVEL + labels.length;
}

function isStatusOnly(text: string): boolean {
  return labelledStatus(text).status !== undefined && !/[:：]/.test(text);
}

function scopeOf({ text }: Entry, parent: Scope, found?: FoundDate): Scope {
  const title = found ? withoutDate(text, found) : text;
  const isDateOnly = title === '';
  return {
    level: parent.level,
    day: found ? (found.day ?? null) : parent.day,
    isDated: found !== undefined,
    spanDays: (found ?? parent).spanDays,
    section: isDateOnly ? parent.section : text,
    status: labelledStatus(title).status ?? parent.status,
  };
}

function itemOf(entry: Entry, scope: Scope, found?: FoundDate): Item {
  const rest = found?.day && found.index === 0 ? entry.text.slice(found.written.length) : '';
  // A date that only labels the line moves to its own field. One inside a sentence stays there too.
  const isLabel = /^(?:\s*[:：|–—]|\s+- )/.test(rest) || (/\d$/.test(found?.written ?? '') && rest.startsWith(' '));
  const { status, text } = labelledStatus((isLabel && rest.replace(/^[\s:：|–—-]+/, '')) || entry.text);
  return {
    date: (found ? found.day : scope.day)?.toISODate() ?? null,
    time: found?.time ?? null,
    status: entry.status ?? status ?? impliedStatus(text, scope.status) ?? 'note',
    text,
    section: scope.section ?? null,
  };
}

function withoutDate(text: string, { index, written }: FoundDate): string {
  const rest = (text.slice(0, index) + text.slice(index + written.length)).replace(EDGE_PUNCTUATION, '');
  return WEEKDAY_ONLY.test(rest) ? '' : rest;
}
