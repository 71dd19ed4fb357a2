import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { keysUnder } from '../../../bot/homes/local/folder/file-list.ts';
import { openFolder } from '../../../bot/homes/local/folder/open-folder.ts';
import { probeBot } from '../../support/bot.ts';
import { contentOf, copyFolder, fingerprint, HARMS, releasedFolder, usedFolder } from './damage.ts';
import { scratchFolder } from './scratch-folder.ts';

const refusalOf = (dataDir: string, env = {}) => openFolder({ dataDir, env }).then((folder) => folder.close());
/** The anchor is that of a run that has ended. An open run writes its own again. */
const KINDS = [/^files\/anchors\/e6/, /^files\/runs\/\w+\/files/, /^files\/runs\/\w+\/journal/];

// Nothing in a released folder vouches for the skills' storage.
test.each([
  ['a released folder', releasedFolder, KINDS],
  ["today's folder", usedFolder, [...KINDS, /^storage\//]],
])('whichever file of %s is hurt, and however, it opens whole or is refused untouched', async (_, make, kinds) => {
  const [whole, copy] = [await make(scratchFolder()), scratchFolder()];
  const content = await contentOf(copyFolder(whole, copy));
  expect(content).not.toBe('refused');
  const keys = [...keysUnder(whole)];
  const victims = [
    ...keys.filter((key) => !/^(files|storage)\//.test(key)),
    ...kinds.map((kind) => keys.find((key) => kind.test(key))),
  ];
  for (const victim of victims) {
    for (const [name, harm] of Object.entries(HARMS)) {
      harm(join(copyFolder(whole, copy), victim), 0.45);
      expect(['refused', content], `${victim} ${name}`).toContain(await contentOf(copy));
    }
  }
});

describe.each([
  ['a released folder', releasedFolder],
  ["today's folder", usedFolder],
])('%s', (_, make) => {
  test('is refused, untouched, without its store, its files, its key or CURRENT, or under another key', async () => {
    const [whole, copy] = [await make(scratchFolder()), scratchFolder()];
    for (const part of ['store', 'files', 'journal.key', 'store/CURRENT']) {
      rmSync(join(copyFolder(whole, copy), part), { recursive: true });
      expect(await contentOf(copy), part).toBe('refused');
    }
    const before = fingerprint(whole);
    await expect(refusalOf(whole, { SKILLHAND_JOURNAL_KEY: 'other' })).rejects.toThrow(/is not the key.*Unset it/);
    expect(fingerprint(whole)).toBe(before);

    const SKILLHAND_JOURNAL_KEY = readFileSync(join(whole, 'journal.key'), 'utf8');
    rmSync(join(whole, 'journal.key'));
    await refusalOf(whole, { SKILLHAND_JOURNAL_KEY });
  });
});

test('with no marks to go by, as in a released folder, the anchors show that the log was cut', async () => {
  const bot = await probeBot();
  for (let count = 0; count < 3; count++) await bot.run('probe.read');
  await bot.local.driver.idle();
  const copy = await bot.local.folder.store.whileClosed(async () => copyFolder(bot.local.folder.path, scratchFolder()));
  for (const mark of ['store.mark', 'key.mark', 'files.list']) rmSync(join(copy, mark));
  HARMS['cut short'](
    join(
      copy,
      [...keysUnder(copy)].find((key) => key.endsWith('.log')),
    ),
    0.5,
  );
  await expect(refusalOf(copy)).rejects.toThrow(/damaged or incomplete.*Run r\w+: /s);
});
