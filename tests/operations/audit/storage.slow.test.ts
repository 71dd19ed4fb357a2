import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lastingFolders } from '../../../bot/homes/local/lasting-storage.ts';
import { folderStorage } from '../../../bot/skill-api/folder-storage.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { lastingStorageContract } from '../../support/contracts/lasting-storage.ts';
import { call, rig } from '../../support/governed.ts';

const clock = rig();
const bot = await sharedProbeBot({ config: { skills: ['files.*', 'knowledge.*'] }, adapt: clock.adapt });

async function approved(line: string, place = {}) {
  const run = await bot.command(`/skill run ${line}`, place);
  await bot.press(run, 'Approve', place.user);
  expect((await bot.finished(run)).status).toBe('completed');
  return run;
}

/** The names and contents of all lasting storage. */
function stored() {
  const entries = readdirSync(join(bot.env.SKILLHAND_DATA_DIR, 'storage'), { recursive: true, withFileTypes: true });
  return entries.map((it) => `${it.name} ${it.isFile() ? readFileSync(join(it.parentPath, it.name)) : ''}`).join('\n');
}

test("erasure takes all that is stored in the person's direct messages, and what they deleted in a channel", async () => {
  const dm = { channel: 'dm' };
  await approved('files.file_write path=zebra/diary.txt content=zebra-diary', dm);
  await approved('files.file_write path=gone.txt content=zebra-deleted', dm);
  await approved('files.file_delete path=gone.txt', dm);
  await approved('knowledge.add_document title=Notes text=zebra-knowledge', dm);
  await approved('files.file_write path=draft.txt content=zebra-draft');
  await approved('files.file_delete path=draft.txt');
  await approved('files.file_write path=team.txt content=for-the-team');
  await approved('files.file_write path=own.txt content=a-colleagues', { ...dm, user: 'approver' });
  expect(stored().match(/zebra-\w+/g)).toEqual(
    expect.arrayContaining(['zebra-diary', 'zebra-deleted', 'zebra-knowledge', 'zebra-draft']),
  );

  const erasure = await bot.command('/skill user erase U0MEMBER', { user: 'admin' });
  await bot.press(erasure, 'Approve', 'admin');
  expect((await bot.finished(erasure)).status).toBe('completed');
  expect(stored()).not.toContain('zebra');
  expect(stored()).toContain('for-the-team');
  expect(stored()).toContain('a-colleagues');
});

test('a replaced version is freed when retention removes the run that could bring it back, or after 30 days', async () => {
  const replace = async (path: string) => {
    await approved(`files.file_write path=${path} content=old-${path}`);
    await approved(`files.file_write path=${path} content=new-${path} overwrite=true`);
  };
  await replace('a.txt');
  await call(bot, 'audit.retention', { days: 1 });
  expect(stored()).toContain('old-a.txt');
  await call(bot, 'audit.retention', { days: 0 });
  expect(stored()).not.toContain('old-a.txt');

  await replace('b.txt');
  clock.aheadMs = 31 * 86_400_000;
  await call(bot, 'audit.retention', { days: 365 });
  expect(stored()).not.toContain('old-b.txt');
  expect(
    stored()
      .match(/new-\w/g)
      .sort(),
  ).toEqual(['new-a', 'new-b']);
});

lastingStorageContract(async () => {
  const dir = mkdtempSync(join(tmpdir(), 'skillhand-storage-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return {
    storage: lastingFolders(dir),
    put: (domain, channel, key) => folderStorage(join(dir, 'storage', domain, channel)).put(key, 'x'),
  };
});
