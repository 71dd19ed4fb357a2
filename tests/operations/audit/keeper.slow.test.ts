import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newRunId } from '../../../bot/engine/record/request.ts';
import { indexRun } from '../../../bot/engine/record/run-index.ts';
import { RunLog } from '../../../bot/engine/record/run-log.ts';
import { lastingFolders } from '../../../bot/homes/local/lasting-storage.ts';
import { inspectRun } from '../../../bot/operations/audit/inspect.ts';
import { createKeeper } from '../../../bot/operations/audit/remove.ts';
import { storeFile } from '../../../bot/store/files/run-files.ts';
import { writeAnchor } from '../../../bot/store/journal/anchors.ts';
import { emptyHead } from '../../../bot/store/journal/chain.ts';
import { Journal } from '../../../bot/store/journal/journal.ts';
import { putItem, sharedStores } from '../../store/journal/test-journal.ts';
import { collect } from './audit-tools.ts';

const stores = { ...(await sharedStores()), storage: lastingFolders(join(tmpdir(), randomUUID())) };
const { journal, state, files } = stores;
const erasure = { run: 'r0', kind: 'erasure', user: 'U1' } as const;
const retention = { run: 'r0', kind: 'retention', before: '2020-01-01T00:00:00.000Z' } as const;

/** An ended run of three items, of which one is spilled, and a file. */
async function storeRun() {
  const id = newRunId();
  const attachments = [{ file: await storeFile(files, id, 'a.txt', Buffer.from('zebra')) }];
  const body = { via: 'cli', user: 'U1', channel: 'cli', ask: { kind: 'text', text: 'zebra' }, attachments };
  await journal.append(emptyHead(id), [{ type: 'requested', at: 0, body }]);
  const log = (await RunLog.open(journal, id)) as RunLog;
  await log.append([{ type: 'noted', note: 'zebra'.repeat(15_000) }], 0);
  await log.append([{ type: 'ended', status: 'completed' }], 0);
  await Promise.all([indexRun(state, log.run), writeAnchor(journal, log.head)]);
  return id;
}

/** The stores of a process that dies after this many writes. */
function dyingAfter(writes: number) {
  let left = writes;
  const dying = (target, isWrite) =>
    new Proxy(target, {
      get: (_, name) =>
        typeof target[name] !== 'function'
          ? target[name]
          : (...args) => {
              if (isWrite(name, args[0]) && left-- <= 0) return Promise.reject(new Error('died'));
              return target[name](...args);
            },
    });
  const changes = (name) => /^(put|delete)/.test(name);
  const client = dying(journal.options.client, (_, command) => /^(Put|Delete)/.test(command?.constructor.name));
  const options = { ...journal.options, client, files: dying(files, changes) };
  return { ...stores, state: dying(state, changes), journal: new Journal(options) };
}

test.each([erasure, retention])(
  '$kind verifies after a crash at any write, and the next call ends it',
  async (removal) => {
    let writes = 0;
    for (let hasCrashed = true; hasCrashed; writes++) {
      const id = await storeRun();
      hasCrashed = await createKeeper(dyingAfter(writes))(removal).then(
        () => false,
        (error) => error.message === 'died' || Promise.reject(error),
      );
      expect((await inspectRun(stores, id)).breaks).toEqual([]);

      expect(await createKeeper(stores)(removal)).toMatchObject({ done: true });
      const left = [await inspectRun(stores, id), ...(await collect(state.query('runs')))];
      expect(left[0]).toMatchObject({ breaks: [] });
      expect(JSON.stringify(left)).not.toContain('zebra');
      expect(await collect(files.list(`runs/${id}/`))).toEqual([]);
      expect([...(await collect(state.query('removing'))), ...(await collect(state.query('runs#user#U1')))]).toEqual(
        [],
      );
    }
    expect(writes).toBeGreaterThan(10);
  },
);

test('retention later removes an erased run too', async () => {
  const id = await storeRun();
  await createKeeper(stores)(erasure);
  await createKeeper(stores)(retention);
  expect(await inspectRun(stores, id)).toMatchObject({ entries: [{ type: 'removed' }], breaks: [] });
  expect(await collect(state.query('runs'))).toEqual([]);
});

test('tampering is not washed away: retention keeps the run, and an erasure records the break', async () => {
  const id = await storeRun();
  const [, , ended] = await journal.read(emptyHead(id));
  await putItem(journal, await journal.pack(id, 2, [{ ...ended, body: { status: 'failed' } }]));
  expect(await createKeeper(stores)(retention)).toMatchObject({ runs: 0, done: true });
  await createKeeper(stores)(erasure);
  expect((await journal.read(emptyHead(id))).at(-1)?.body).toMatchObject({ by: 'r0', breaks: [{ seq: 2 }] });
});
