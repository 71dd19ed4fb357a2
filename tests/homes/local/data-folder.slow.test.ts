import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { openFolder } from '../../../bot/homes/local/folder/open-folder.ts';
import { allSchedules } from '../../../bot/operations/triggers/schedules.ts';
import { StateStore } from '../../../bot/store/state/state-store.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli as runCli } from '../../support/cli.ts';
import { probe, probeFolder } from '../../support/probes.ts';
import { servedBot } from '../../support/served.ts';
import { smallDisk } from '../../support/small-disk.ts';
import { copyFolder, fingerprint, HARMS, releasedFolder } from './damage.ts';
import { scratchFolder } from './scratch-folder.ts';

await bundledCli();
const disk = smallDisk(8);
const cli = (args: string[], env) => runCli(args, env);
const PATIENTLY = { timeout: 60_000 };

async function served(options) {
  const bot = await servedBot({ ...options });
  onTestFinished(bot.close);
  const post = (run: string, key: string, text = '') =>
    bot.slack.waitFor(() => bot.posts(run, key).findLast((it) => textOf(it).includes(text)), {
      timeoutMs: PATIENTLY.timeout,
    });
  const press = async (run: string, label: string) =>
    bot.slack.click({ message: await post(run, 'prompt', `[${label}]`), label });
  const start = async (text: string) =>
    runIdOf((await bot.slack.command({ command: '/project', text })).payload.trigger_id);
  return { bot, post, press, start };
}

/** A bot's folder whose data is that of the release. */
async function released() {
  const folder = probeFolder();
  onTestFinished(folder.remove);
  const dataDir = await releasedFolder(scratchFolder());
  return {
    dataDir,
    file: join(folder.dir, 'backup.tar.gz'),
    env: { ...folder.env, SKILLHAND_DIR: folder.dir, SKILLHAND_DATA_DIR: dataDir },
  };
}

test('a running bot is backed up and restored, and an effect that came after the backup is put to a person, not repeated', async () => {
  const charge = 'steps: [{ name: charge, skill: probe.page, input: { team: ops } }]';
  const { bot, post, press, start } = await served({ templates: { charge } });
  const [file, dataDir] = [join(bot.folder.dir, 'backup.tar.gz'), bot.env.SKILLHAND_DATA_DIR];
  const run = await start('run charge');
  await post(run, 'prompt', '[Approve]');
  await expect.poll(async () => (await cli(['project', 'status', run], bot.env)).stdout, PATIENTLY).toMatch(/waiting/i);
  expect((await cli(['backup', file, '--json'], bot.env)).json()).toMatchObject({ has_key: true });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const prompt = structuredClone(await post(run, 'prompt', '[Approve]'));
  await press(run, 'Approve');
  await post(run, 'answer');

  const restored = (await cli(['restore', file, '--json'], bot.env)).json();
  expect(restored.open_runs).toEqual([run]);
  const urls = () => [...bot.server.output().matchAll(/"url":"(.+?)"/g)].map(([, url]) => url);
  await expect.poll(urls, PATIENTLY).toHaveLength(2);
  bot.slack.connect(`${urls()[1]}/slack/events`);
  Object.assign(bot.posts(run, 'prompt')[0], prompt);
  await press(run, 'Approve');
  await post(run, 'prompt', 'may have been done since');
  await press(run, 'It worked');
  await expect
    .poll(async () => (await cli(['project', 'status', run], bot.env)).stdout, PATIENTLY)
    .toMatch(/completed/i);
  expect(bot.folder.calls(run)).toEqual(['run charge']);

  const later = await start('run charge');
  await press(later, 'Approve');
  await post(later, 'answer');
  expect(bot.folder.calls(later)).toEqual(['run charge']);
  expect((await cli(['audit', 'verify'], bot.env)).status).toBe(0);
  const aside = { ...bot.env, SKILLHAND_DATA_DIR: restored.set_aside };
  expect((await cli(['project', 'status', run], aside)).stdout).toMatch(/completed/i);
  expect(readdirSync(dataDir).filter((name) => name.startsWith('work-'))).toEqual([]);
});

test('a backup taken amid requests holds every run that was acknowledged before it, and verifies', async () => {
  const { bot, start } = await served({
    templates: { big: 'steps: [{ name: a, skill: probe.read, input: { bulk: 70000 } }]' },
  });
  const file = join(bot.folder.dir, 'backup.tar.gz');
  const before = [await start('run big'), await start('run big')];
  let made;
  void cli(['backup', file], bot.env).then((result) => {
    made = result;
  });
  while (!made) expect((await bot.slack.command({ command: '/project', text: 'run big' })).status).toBe(200);
  expect(made).toMatchObject({ status: 0 });
  await bot.server.stop('SIGKILL');

  const elsewhere = { ...bot.env, SKILLHAND_DATA_DIR: join(scratchFolder(), 'new') };
  expect(await cli(['restore', file], elsewhere)).toMatchObject({ status: 0 });
  expect(await cli(['audit', 'verify'], elsewhere)).toMatchObject({ status: 0 });
  const { stdout } = await cli(['audit', 'export'], elsewhere);
  for (const run of before) expect(stdout).toContain(run);
});

test('with no bot running, a backup brings back files, storage and key, and its schedules owe nothing', async () => {
  const { dataDir, file, env } = await released();
  expect(await cli(['backup', file], env)).toMatchObject({ status: 0 });
  const kept = () => [
    fingerprint(join(dataDir, 'files')),
    fingerprint(join(dataDir, 'storage')),
    readFileSync(join(dataDir, 'journal.key')),
  ];
  const before = kept();
  rmSync(dataDir, { recursive: true });
  const restoredAt = Date.now();
  expect((await cli(['restore', file], env)).stdout).toContain('will ask a person before each effect');
  expect(kept()).toEqual(before);

  const { store, close } = await openFolder({ dataDir, env: {} });
  const [schedule] = await allSchedules(new StateStore(store.client, store.tables.state, Date.now)).finally(close);
  expect(schedule.servedUntil).toBeGreaterThanOrEqual(restoredAt);
});

test('a damaged backup is refused and changes nothing, and a damaged folder replaces no backup', async () => {
  const { dataDir, file, env } = await released();
  await cli(['backup', file], env);
  const [good, before] = [readFileSync(file), fingerprint(dataDir)];
  const harms = [...Object.values(HARMS), (path) => truncateSync(path, good.length - 3)];
  for (const harm of harms) {
    writeFileSync(file, good);
    harm(file, 0.6);
    expect(await cli(['restore', file], env)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Nothing was changed'),
    });
    expect(fingerprint(dataDir)).toBe(before);
  }
  writeFileSync(file, good);
  rmSync(join(dataDir, 'store/CURRENT'));
  expect((await cli(['backup', file], env)).stderr).toContain('store/CURRENT is missing');
  expect(readFileSync(file).equals(good)).toBe(true);
});

test('a damaged folder stops a command with the way back, and salvage then recovers what is intact', async () => {
  const { dataDir, env } = await released();
  const listed = (await cli(['project', 'list'], env)).stdout;
  expect((await cli(['salvage'], env)).stdout).toContain('is whole');
  rmSync(join(dataDir, 'store/CURRENT'));
  const before = fingerprint(dataDir);
  const { status, stderr } = await cli(['project', 'list'], env);
  expect([status, fingerprint(dataDir)]).toEqual([2, before]);
  expect(stderr).toMatch(/untouched.*CURRENT is missing.*skillhand restore.*skillhand salvage/s);

  const salvaged = (await cli(['salvage', '--json'], env)).json();
  expect(existsSync(join(salvaged.set_aside, 'store/LOG'))).toBe(true);
  expect((await cli(['project', 'list'], env)).stdout).toBe(listed);
  expect((await cli(['audit', 'verify'], env)).status).toBe(0);
});

test('SIGTERM to every process, twice over, lets effects in Node and in a shell finish', async () => {
  const inShell = probe('Writes from a shell.', { effect: 'reversible', command: ['sh', 'main.sh'] });
  const script = `api=http://$AWS_LAMBDA_RUNTIME_API/2018-06-01/runtime/invocation
    while curl -s -D "$HOME/headers" $api/next >> "$LEDGER"; do
      echo >> "$LEDGER"; sleep 3
      id=$(grep -i request-id "$HOME/headers" | tr -d '\\r' | cut -d' ' -f2)
      curl -s -d '{"code":200,"message":"Done.","data":{}}' $api/$id/response
    done`;
  const { bot, press, start } = await served({
    files: { 'skills/probe/shell/skill.yaml': inShell, 'skills/probe/shell/main.sh': script },
    templates: {
      slow: 'steps: [{ name: a, skill: probe.write, input: { ms: 3000 } }, { name: b, skill: probe.shell }]',
    },
  });
  const run = await start('run slow');
  await press(run, 'Approve');
  await expect.poll(() => bot.folder.calls(run), PATIENTLY).toHaveLength(2);

  const family = (pid: number) => {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean),
    );
    return [pid, ...children.map(Number).flatMap(family)];
  };
  const pids = family(bot.server.pid);
  expect(pids.length).toBeGreaterThan(3);
  for (const pid of pids) process.kill(pid, 'SIGTERM');
  await new Promise((resolve) => setTimeout(resolve, 100));
  await bot.server.stop();
  const events = (await cli(['audit', 'export'], bot.env)).stdout.trim().split('\n').map(JSON.parse);
  const results = events.filter(({ type }) => type === 'step_returned').map(({ body }) => body.result.reply?.code);
  expect(results).toEqual([200, 200]);
});

test.skipIf(!disk.isMounted)(
  'a full cache or data disk stops the start with a message, and harms nothing',
  async () => {
    const { dataDir, env } = await released();
    const onDisk = { ...env, SKILLHAND_DATA_DIR: copyFolder(dataDir, join(disk.path, 'data')) };
    disk.fill();
    const cache = await cli(['skill', 'list'], { ...env, SKILLHAND_CACHE_DIR: join(disk.path, 'cache') });
    expect(cache).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^Cannot write to the cache.*no space.*\n$/),
    });
    expect(await cli(['project', 'list'], onDisk)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^Cannot .*no space.*\n$/i),
    });
    disk.free();
    expect((await cli(['audit', 'verify'], onDisk)).status).toBe(0);
  },
);

test.skipIf(!disk.isMounted)(
  'with no room for a new file, /health fails and a run waits; with none at all, a command says why',
  async () => {
    const templates = { look: 'steps: [{ name: a, skill: probe.read }]' };
    const { bot, post, start } = await served({ templates, env: { SKILLHAND_DATA_DIR: join(disk.path, 'served') } });
    const health = async () => (await fetch(`${bot.server.url}/health`)).json();
    disk.limitFiles(true);
    const run = await start('run look');
    await post(run, 'receipt');
    expect(await health()).toEqual({ ok: false, error: 'The data disk is full.' });
    expect((await cli(['project', 'status', run], bot.env)).stdout).toMatch(/running/i);
    disk.limitFiles(false);
    await post(run, 'answer');
    expect([bot.folder.calls(run), await health()]).toEqual([['run a'], { ok: true }]);

    disk.fill();
    const input = JSON.stringify({ text: 'x'.repeat(10_000) });
    const refused = await cli(['skill', 'run', 'probe.read', '--input', input], bot.env);
    expect(refused).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^Cannot store anything.*no space.*\n$/i),
    });
    disk.free();
  },
);
