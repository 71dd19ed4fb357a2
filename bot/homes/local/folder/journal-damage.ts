/**
 * A folder from the first release has no marks to be checked against, and any folder may lose them. Then the journal is
 * read whole, as `audit verify` reads it: the anchors show what the store has lost, and the events what the files have.
 */

import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { inspectPage, type Position, type Stores } from '../../../operations/audit/inspect.ts';
import { isBeingRemoved } from '../../../operations/audit/pending-removals.ts';
import type { FileStore } from '../../../store/files/file-store.ts';
import { fileId, fileKey, filesIn } from '../../../store/files/run-files.ts';
import { type Entry, hashHeader } from '../../../store/journal/chain.ts';
import { Journal } from '../../../store/journal/journal.ts';
import { StateStore } from '../../../store/state/state-store.ts';
import type { Env } from '../settings.ts';
import { readStore } from '../store/index.ts';
import { keysUnder } from './file-list.ts';
import { storedKey } from './journal-key.ts';
import { partsOf } from './layout.ts';

export function journalDamage(folder: string, env: Env): Promise<string[]> {
  const parts = partsOf(folder);
  const key = storedKey(folder, env) ?? '';
  return readStore(parts.store, async ({ client, tables }) => {
    const journal = new Journal({ client, table: tables.journal, files: readOnlyFiles(parts.files), key });
    const stores = { journal, state: new StateStore(client, tables.state, Date.now) };
    let hasSeenKey = false;
    for (let position: Position | undefined = {}; position; ) {
      const { entries, breaks, next } = await inspectPage(stores, position);
      const firsts = entries.filter(({ seq }) => seq === 0);
      hasSeenKey ||= firsts.some((entry) => hashHeader(key, '', entry) === entry.hash);
      if (firsts.length > 0 && !hasSeenKey) return [wrongKey(parts.key, env)];

      const broken = breaks.map(({ run, problem }) => `Run ${run}: ${problem}`);
      const damage = [...broken, ...(await lostFiles(stores, parts.files, entries))];
      if (damage.length > 0) return damage;
      position = next;
    }
    return [];
  });
}

function wrongKey(keyFile: string, env: Env): string {
  if (env.SKILLHAND_JOURNAL_KEY) {
    const fix = existsSync(keyFile) ? 'Unset it, or set it to what journal.key holds.' : 'Set it to that key.';
    return `SKILLHAND_JOURNAL_KEY is not the key that the journal was written with. ${fix}`;
  }
  const fault = existsSync(keyFile) ? 'is not the key that the journal was written with' : 'is missing';
  return `journal.key ${fault}. If the key was kept elsewhere, set SKILLHAND_JOURNAL_KEY.`;
}

/** Only the run that stored a file vouches for it, since that run may be erased while others still name the file. */
async function lostFiles({ state }: Stores, root: string, entries: Entry[]): Promise<string[]> {
  const damage = new Set<string>();
  for (const { run, body } of entries) {
    for (const file of filesIn(body).filter(({ id }) => id.startsWith(fileId(run, '')))) {
      const key = fileKey(file.id);
      const hash = createHash('sha256').setEncoding('hex');
      const isThere = existsSync(join(root, key));
      if (isThere) await pipeline(createReadStream(join(root, key)), hash);
      if ((isThere && hash.read() === file.sha256) || (await isBeingRemoved(state, run))) continue;
      damage.add(`files/${key} is ${isThere ? 'cut short or changed' : 'missing'}.`);
    }
  }
  return [...damage];
}

/** All of a file store that reading the journal takes. */
function readOnlyFiles(root: string): FileStore {
  const files: Pick<FileStore, 'get' | 'list'> = {
    get: async (key) => (existsSync(join(root, key)) ? readFile(join(root, key)) : undefined),
    async *list(prefix) {
      yield* keysUnder(root, prefix);
    },
  };
  return files as FileStore;
}
