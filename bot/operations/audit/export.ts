/**
 * An export is one event a line, each with a `proof` as well: `PLACE.MAC`. The keyed MAC covers the line as it is shown
 * and its place: the export, its number there, and its neighbours. So an export verifies with the key alone, whatever
 * has become of the store, and a missing line can be named.
 */
import { randomBytes } from 'node:crypto';
import { type Entry, keyedHash } from '../../store/journal/chain.ts';
import type { Break } from './check-chain.ts';
import type { Conceal } from './conceal.ts';
import { inspectPage, type Position, type Stores } from './inspect.ts';

export const EXPORT_VERSION = 1;
const MAX_BREAKS_IN_A_LINE = 100;

type EventName = [run: string, seq: number];

export interface Place {
  v: number;
  export: string;
  /** From 1. */
  line: number;
  previous?: EventName;
  /** Absent only in the last line. */
  next?: EventName;
  /** What was already wrong in the store, so that exporting does not make a broken record sound. */
  breaks?: Break[];
}

/** The caller carries this from page to page, so any page can be asked for again. */
export interface ExportCursor {
  position: Position;
  /** The next line, which is held back until it is known what follows it. */
  place: Place;
  held?: Entry;
}

export interface ExportPage {
  lines: string[];
  breaks: Break[];
  next?: ExportCursor;
}

export async function exportPage(stores: Stores, conceal: Conceal, cursor = firstCursor()): Promise<ExportPage> {
  const { entries, breaks, next: position } = await inspectPage(stores, cursor.position);
  const queue = [...(cursor.held ? [cursor.held] : []), ...conceal(entries)];
  const carried = [...(cursor.place.breaks ?? []), ...breaks].slice(0, MAX_BREAKS_IN_A_LINE);
  let place: Place = { ...cursor.place, breaks: carried.length > 0 ? carried : undefined };

  const lines = (position ? queue.slice(0, -1) : queue).map((entry, index) => {
    const following = queue[index + 1];
    const line = signedLine(stores.journal.options.key, entry, { ...place, next: following && nameOf(following) });
    place = { v: place.v, export: place.export, line: place.line + 1, previous: nameOf(entry) };
    return line;
  });
  return { lines, breaks, next: position && { position, place, held: queue.at(-1) } };
}

export function proofOf(key: string, event: object, encodedPlace: string): string {
  return `${encodedPlace}.${keyedHash(key, ['export', encodedPlace, event])}`;
}

/** JSON that stays on one line for every reader, and cannot drive a terminal. */
export function jsonLine(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029]/g, escaped);
}

function signedLine(key: string, entry: Entry, place: Place): string {
  return jsonLine({ ...entry, proof: proofOf(key, entry, Buffer.from(JSON.stringify(place)).toString('base64url')) });
}

function firstCursor(): ExportCursor {
  return { position: {}, place: { v: EXPORT_VERSION, export: randomBytes(6).toString('base64url'), line: 1 } };
}

function nameOf({ run, seq }: Entry): EventName {
  return [run, seq];
}
