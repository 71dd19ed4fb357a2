import { spawnSync } from 'node:child_process';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UsageError } from '../../../bot/errors.ts';
import { FolderInUseError } from '../../../bot/homes/local/data-folder.ts';
import { connectOwner, OwnerGoneError, serveOwner } from '../../../bot/homes/local/owner-socket.ts';
import { list } from '../../../bot/language/line.ts';
import { scratchFolder } from './scratch-folder.ts';

async function own(dir = scratchFolder()) {
  const api = {
    echo: async (...args: unknown[]) => args,
    refuse: (): Promise<void> => Promise.reject(new UsageError('No such run.')),
    worded: async () => ({ outcome: { errors: [{ message: list('sentences', ['No.', 'Sorry.']) }] } }),
    fail: (): Promise<void> => Promise.reject(new TypeError('A bug.')),
    uncloneable: async () => () => {},
    hang: vi.fn((): Promise<void> => new Promise(() => {})),
  };
  const owner = await serveOwner(dir, api);
  onTestFinished(() => owner.close());
  const client = await connectOwner<typeof api & { newer(): Promise<void> }>(dir);
  if (!client) throw new Error('The owner does not answer.');
  return { api, owner, client };
}

test('arguments and results keep their types, while another call is in progress', async () => {
  const { client } = await own();
  client.hang().catch(() => {});
  const values = [Buffer.from('收入'), new Date(5), new Map([[1, undefined]]), undefined];
  expect(await client.echo(...values)).toStrictEqual(values);
  const large = Buffer.alloc(5_000_000, 7);
  expect(large.equals((await client.echo(large))[0] as Buffer)).toBe(true);
});

test("the bot's own words arrive as text, wherever they stand in a result", async () => {
  const { client } = await own();
  expect(await client.worded()).toStrictEqual({ outcome: { errors: [{ message: 'No. Sorry.' }] } });
});

test('a usage error arrives as one, and other failures as plain errors', async () => {
  const { client } = await own();
  await expect(client.refuse()).rejects.toStrictEqual(new UsageError('No such run.'));
  await expect(client.fail()).rejects.toStrictEqual(new Error('A bug.'));
  await expect(client.uncloneable()).rejects.toThrow('could not be cloned');
  await expect(client.newer()).rejects.toThrow('another version');
});

test.each([
  ['short', 'data'],
  ['too long for a socket', '深'.repeat(60)],
])('the socket is private and inside a folder whose path is %s', async (_, name) => {
  const parent = scratchFolder();
  const dir = join(parent, name);
  expect(await connectOwner(dir)).toBeUndefined();
  const { client, owner } = await own(dir);
  expect(await client.echo(1)).toEqual([1]);
  expect((await stat(join(dir, 'owner.sock'))).mode & 0o777).toBe(0o600);
  await expect(serveOwner(dir, {})).rejects.toThrow(FolderInUseError);
  await owner.close();
  expect(await connectOwner(dir)).toBeUndefined();
  expect((await readdir(parent, { recursive: true })).sort()).toEqual([name, join(name, 'format-version')]);
});

test('calls fail with OwnerGoneError when the owner goes away', async () => {
  const { api, owner, client } = await own();
  const outcome = client.hang().catch((error) => error);
  await vi.waitFor(() => expect(api.hang).toHaveBeenCalled(), 30_000);
  await owner.close();
  expect(await outcome).toBeInstanceOf(OwnerGoneError);
  await expect(client.echo()).rejects.toThrow(OwnerGoneError);
});

test('the socket of a killed owner counts as nobody, and is replaced', async () => {
  const cwd = scratchFolder();
  const script = "net.createServer().listen('owner.sock', () => process.kill(process.pid, 'SIGKILL'))";
  spawnSync(process.execPath, ['-e', script], { cwd });
  expect(await readdir(cwd)).toEqual(['owner.sock']);
  expect(await connectOwner(cwd)).toBeUndefined();
  expect(await (await own(cwd)).client.echo(1)).toEqual([1]);
});
