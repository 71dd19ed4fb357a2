import { createHash } from 'node:crypto';
import { readdir, utimes, writeFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { downloadModel, hasModel } from '../../../bot/planner/embeddings/model-hub.ts';
import { serve } from '../../support/loopback-server.ts';
import { scratchFolder } from './scratch-folder.ts';

const sha256 = createHash('sha256').update('content').digest('hex');
const model = { repository: 'maker/model', revision: 'abc', files: { config: sha256, weights: sha256 } };

test.each<[string, (response: ServerResponse) => unknown]>([
  ['refused', (response) => response.writeHead(403).end()],
  ['altered', (response) => response.end('other')],
  ['cut off', (response) => response.writeHead(200, { 'content-length': 7 }).write('con', () => response.destroy())],
])('a file that is %s is not kept, and the next attempt fetches only that', async (_, fail) => {
  const folder = await scratchFolder();
  const hub = await serve((_request, response) =>
    hub.received.length === 2 ? fail(response) : response.end('content'),
  );
  await expect(downloadModel(model, folder, hub.url)).rejects.toThrow();
  expect(await readdir(folder)).toEqual(['config']);
  expect(hasModel(model, folder)).toBe(false);

  await downloadModel(model, folder, hub.url);
  expect(hasModel(model, folder)).toBe(true);
  expect(hub.received.slice(2).map(({ path }) => path)).toEqual(['/maker/model/resolve/abc/weights']);
});

test("a killed download's draft is removed, and a running one's is left alone", async () => {
  const folder = await scratchFolder();
  await Promise.all(['old.part', 'new.part'].map((name) => writeFile(join(folder, name), 'con')));
  await utimes(join(folder, 'old.part'), 0, 0);
  await downloadModel(model, folder, (await serve((_, response) => response.end('content'))).url);
  expect(await readdir(folder)).toEqual(['config', 'new.part', 'weights']);
});
