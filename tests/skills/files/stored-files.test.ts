import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { attach } from 'skillhand/testing';
import { describe, expect, it } from 'vitest';
import type { Call, Storage } from '../../../bot/skill-api/index.ts';
import { applyChange, undoChange } from '../../../skills/files/_shared/changes.ts';
import remove from '../../../skills/files/file_delete/skill.ts';
import list from '../../../skills/files/file_list/skill.ts';
import read from '../../../skills/files/file_read/skill.ts';
import write from '../../../skills/files/file_write/skill.ts';
import { userFolder } from '../../support/skill-folder.ts';
import { withStorage } from '../../support/skill-storage.ts';

function channel() {
  const run = withStorage();
  return {
    run,
    save: (text: string, idempotencyKey?: string) => run(write, { path: 'a.txt', text }, { idempotencyKey }),
    undo: (done: { data: unknown }, skill = write) => run(skill, { path: 'a.txt' }, { op: 'undo', output: done.data }),
    text: async () => (await run(read, { path: 'a.txt' })).data?.text,
  };
}

describe('stored files', () => {
  it('keeps replaced contents under their run, and once they are erased an undo says so and changes nothing', async () => {
    const { run } = channel();
    const options = { storageDir: userFolder().dir };
    await run(write, { path: 'a.txt', text: 'old' }, options);
    const { data: output } = await run(write, { path: 'a.txt', text: 'new' }, options);
    rmSync(join(options.storageDir, 'C0TEST/v1.dir/kept.dir/test-run.dir'), { recursive: true });
    expect((await run(write, { path: 'a.txt' }, { ...options, op: 'undo', output })).code).toBe(410);
    expect((await run(read, { path: 'a.txt' }, options)).data.text).toBe('new');
  });

  it('gives back the same bytes, and lists only what people stored', async () => {
    const { run } = channel();
    const bytes = Buffer.from([0, 255, 1, 0, 2]);
    await run(write, { path: '报告/', file: attach('raw.txt', bytes) });
    await run(write, { path: '\\报告2\\b.md', text: '' });
    const fetched = await run(read, { path: '/报告/raw.txt' });
    expect(await fetched.read(fetched.data.file)).toEqual(bytes);
    expect(fetched.data.text).toBeUndefined();
    expect((await run(list, {})).data.count).toBe(2);
    expect((await run(list, { folder: '报告' })).data.files).toMatchObject([{ path: '报告/raw.txt', size: 5 }]);
    expect((await run(list, {}, { channel: 'C0OTHER' })).data.files).toEqual([]);
  });

  it('suggests the path that was probably meant', async () => {
    const { run } = channel();
    await run(write, { path: 'notes/Plan.txt', text: 'x' });
    for (const skill of [read, remove]) {
      const { code, message } = await run(skill, { path: 'plan.txt' });
      expect([code, message]).toEqual([404, expect.stringContaining('Did you mean notes/Plan.txt?')]);
    }
  });

  it.each([
    [{ path: '../changes/x', text: 'x' }, 400],
    [{ path: 'a\nb', text: 'x' }, 400],
    [{ path: 'x'.repeat(300), text: 'x' }, 400],
    [{ path: 'b.txt' }, 400],
    [{ text: 'x' }, 400],
    [{ path: 'b.txt', text: 'x', file: attach('b.txt', 'y') }, 400],
    [{ path: 'a.txt/b.txt', text: 'x' }, 409],
    [{ path: 'a.txt', text: 'x', overwrite: false }, 409],
  ])('refuses bad write %# and changes nothing', async (input, code) => {
    const { run, save, text } = channel();
    await save('first');
    expect((await run(write, input)).code).toBe(code);
    expect([await text(), (await run(list, {})).data.count]).toEqual(['first', 1]);
  });

  it('undoes writes and deletes in reverse order, each safely twice', async () => {
    const { run, save, undo, text } = channel();
    const [first, second] = [await save('first'), await save('second')];
    const deleted = await run(remove, { path: 'a.txt' });
    expect(await text()).toBeUndefined();
    for (const [done, skill, after] of [
      [deleted, remove, 'second'],
      [second, write, 'first'],
      [first, write, undefined],
    ]) {
      expect([(await undo(done, skill)).code, (await undo(done, skill)).code, await text()]).toEqual([200, 200, after]);
    }
  });

  it.each(['other', 'first'])('refuses an undo that would destroy a later write of "%s"', async (later) => {
    const { save, undo, text } = channel();
    const first = await save('first');
    await save(later);
    expect(await undo(first)).toMatchObject({ code: 409, message: expect.stringContaining('changed since') });
    expect(await text()).toBe(later);
  });

  it('answers a repeated call as before, without touching a later write', async () => {
    const { run, save, text } = channel();
    const first = await save('first', 'write-key');
    const deleted = await run(remove, { path: 'a.txt' }, { idempotencyKey: 'delete-key' });
    await save('later');
    expect((await save('first', 'write-key')).data).toEqual(first.data);
    expect((await run(remove, { path: 'a.txt' }, { idempotencyKey: 'delete-key' })).data).toEqual(deleted.data);
    expect(await text()).toBe('later');
  });

  it.each([0, 1, 2, 3, 4])('loses nothing when a write and its undo each crash after %i steps', async (steps) => {
    const objects = new Map<string, Buffer>();
    let left = Number.POSITIVE_INFINITY;
    const step = () => {
      if (left-- <= 0) throw new Error('crash');
    };
    const storage: Storage = {
      get: async (key) => objects.get(key),
      put: async (key, bytes) => void [step(), objects.set(key, Buffer.from(bytes))],
      delete: async (key) => void [step(), objects.delete(key)],
      list: async () => [],
    };
    const save = (text: string) =>
      applyChange(
        { storage, context: { idempotency_key: text, user: { id: 'U1' } } } as Call,
        'a',
        Buffer.from(text),
        async () => 'a',
      );
    async function crashThenRetry<T>(work: () => Promise<T>) {
      left = steps;
      await expect(work()).rejects.toThrow('crash');
      left = Number.POSITIVE_INFINITY;
      return work();
    }
    const old = await save('old');
    const { id } = await crashThenRetry(() => save('new'));
    expect(String(objects.get('v1/files/a'))).toBe('new');
    await crashThenRetry(() => undoChange(storage, id));
    expect(String(objects.get('v1/files/a'))).toBe('old');
    expect(await undoChange(storage, old.id)).toBe('Removed a.');
  });
});
