import { isRecord } from '../../is-record.ts';
import type { Break } from './check-chain.ts';
import { EXPORT_VERSION, type Place, proofOf } from './export.ts';

/** What one line of an export turned out to be. */
export type Reading = { run: string; seq: number; place: Place } | Break;

/** Needs the key, and nothing of the other lines. */
export function readLine(key: string, text: string): Reading {
  const { proof, ...event } = parseObject(text);
  const { run, seq } = event;
  if (typeof run !== 'string' || typeof seq !== 'number') return { problem: 'The line is not an event in JSON.' };
  const [encoded = ''] = typeof proof === 'string' ? proof.split('.') : [];
  if (proof !== proofOf(key, event, encoded)) return { run, seq, problem: 'It was edited or inserted.' };

  const place: Place = JSON.parse(Buffer.from(encoded, 'base64url').toString());
  const isKnown = place.v <= EXPORT_VERSION;
  return isKnown ? { run, seq, place } : { run, seq, problem: 'A newer Skillhand exported it. Upgrade to check it.' };
}

/** Follows an export's lines in order, remembering only the last sound one. */
export class ExportChecker {
  #last?: Place;
  /** Lines since then that failed their proof. Each is reported already, and may stand for one that is missing. */
  #unsound = 0;

  take(reading: Reading, line: number): Break[] {
    const breaks = 'place' in reading ? this.#follow(reading) : [this.#skip(reading)];
    return breaks.map((it) => ({ ...it, line }));
  }

  /** Call it after the last line. */
  finish(): Break[] {
    const [run, seq] = this.#last?.next ?? [];
    return run === undefined ? [] : [{ run, seq, problem: 'The export is cut off: it should go on with this event.' }];
  }

  #skip(unsound: Break): Break {
    const [run, seq] = (this.#unsound++ === 0 && this.#last?.next) || [];
    return { run, seq, ...unsound };
  }

  #follow({ run, seq, place }: Extract<Reading, { place: Place }>): Break[] {
    const last = this.#last;
    if (last && last.export !== place.export) return [{ run, seq, problem: 'It was inserted from another export.' }];
    const skipped = place.line - (last?.line ?? 0) - 1;
    const breaks = (place.breaks ?? []).map((it) => ({ ...it, problem: `In the store, at export: ${it.problem}` }));
    if (skipped < 0) breaks.push({ run, seq, problem: 'It is repeated or out of place.' });
    if (skipped > this.#unsound) breaks.push(gap(skipped, last, place));
    this.#last = place;
    this.#unsound = 0;
    return breaks;
  }
}

function gap(lines: number, before: Place | undefined, after: Place): Break {
  const [endRun, endSeq = 0] = after.previous ?? [];
  const [run, seq] = before?.next ?? [endRun, Math.max(0, endSeq - lines + 1)];
  const extent = lines > 1 ? `, among ${lines} lines that end with event ${endSeq} of run ${endRun}` : '';
  return { run, seq, problem: `It is missing or out of place${extent}.` };
}

function parseObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
