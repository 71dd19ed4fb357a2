import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { messageOf, UsageError } from '../../errors.ts';
import { ExportChecker } from '../../operations/audit/check-export.ts';
import { describeBreak } from '../../operations/audit/describe.ts';
import type { ExportCursor } from '../../operations/audit/export.ts';
import type { Position } from '../../operations/audit/inspect.ts';
import type { Verified, VerifiedPage } from '../../operations/operator.ts';
import { EXIT, print, printJson, tell } from '../output.ts';
import { type Session, withSession } from '../session.ts';

type Line = { text: string; number: number };

const BATCH_CHARACTERS = 1_000_000;
const BREAKS_SHOWN = 200;

/** A break does not stop the export: it is told here, and carried in the export's proofs. */
export function exportAll(): Promise<number> {
  return withSession(async (session) => {
    let cursor: ExportCursor | undefined;
    let isBroken = false;
    do {
      const { lines, breaks, next } = await session.operations.exportPage(cursor);
      for (const broken of breaks) tell(describeBreak(broken));
      isBroken ||= breaks.length > 0;
      cursor = (await printLines(lines)) ? next : undefined;
    } while (cursor);
    return isBroken ? EXIT.failed : EXIT.ok;
  });
}

/** Waits for the reader, so that memory stays level. False once it has left, as `head` does. */
export function printLines(lines: string[]): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const onError = (error: NodeJS.ErrnoException): void =>
      error.code === 'EPIPE' ? resolve(false) : reject(new UsageError(`Cannot write the output: ${error.message}.`));
    process.stdout.once('error', onError).write(lines.map((line) => `${line}\n`).join(''), (error) => {
      if (error) return;
      process.stdout.off('error', onError);
      resolve(true);
    });
  });
}

export async function verify({ file, json }: { file?: string; json?: boolean }): Promise<number> {
  const verified = await withSession((session) =>
    file === undefined ? verifyStore(session) : verifyFile(session, file),
  );
  const { runs, events, breaks } = verified;
  const ok = breaks.length === 0;
  if (json) printJson({ ok, ...verified });
  else {
    for (const broken of breaks.slice(0, BREAKS_SHOWN)) print(describeBreak(broken));
    if (breaks.length > BREAKS_SHOWN) print('--json lists the rest.');
    print(`${ok ? 'Verified' : 'NOT verified'}. Runs: ${runs}. Events: ${events}. Breaks: ${breaks.length}.`);
  }
  if (events > 0 && breaks.length >= events)
    tell('Nothing verifies. Is this the journal key that it was written with?');
  return ok ? EXIT.ok : EXIT.failed;
}

async function verifyStore(session: Session): Promise<Verified> {
  const total: Verified = { runs: 0, events: 0, breaks: [] };
  for (let next: Position | undefined = {}; next; ) {
    const position: Position = next;
    const page: VerifiedPage = await session.operations.verifyPage(position);
    total.runs += page.runs;
    total.events += page.events;
    for (const broken of page.breaks) total.breaks.push(broken);
    next = page.next;
  }
  return total;
}

async function verifyFile(session: Session, path: string): Promise<Verified> {
  const checker = new ExportChecker();
  const total: Verified = { runs: 0, events: 0, breaks: [] };
  for await (const batch of batchesOf(path)) {
    const readings = await session.operations.readLines(batch.map(({ text }) => text));
    for (const [index, reading] of readings.entries()) {
      total.breaks.push(...checker.take(reading, batch[index]?.number ?? 0));
      total.runs += reading.seq === 0 ? 1 : 0;
      total.events += 1;
    }
  }
  total.breaks.push(...checker.finish());
  // Only a store with no runs exports nothing.
  if (total.events === 0 && (await session.operations.verifyPage({})).events > 0) {
    total.breaks.push({ problem: 'The export is empty, and the store is not.' });
  }
  return total;
}

async function* batchesOf(path: string): AsyncIterable<Line[]> {
  let batch: Line[] = [];
  let characters = 0;
  let number = 0;
  try {
    for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
      number += 1;
      const text = line.trim();
      if (text) batch.push({ text, number });
      characters += text.length;
      if (characters < BATCH_CHARACTERS) continue;
      yield batch;
      [batch, characters] = [[], 0];
    }
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}. Give a file that \`audit export\` printed.`);
  }
  yield batch;
}
