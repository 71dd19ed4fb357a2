import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { get } from 'node:http';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isFromAnotherUser } from '../../../../bot/homes/local/runner/peer-user.ts';
import { sampleEvent } from '../../../engine/invoke/sample-call.ts';
import { scratchFolder } from '../scratch-folder.ts';
import { dataOf, expectEnded, FIXTURES, PATIENTLY, pidsIn, program, testRunner } from './test-runner.ts';

const saying = (text: string) => ({ message: expect.stringContaining(text) });

describe('a skill process', () => {
  test('runs in its folder, gets the standard headers, and is kept warm', async () => {
    const { runner, call } = await testRunner();
    const event = sampleEvent();
    const { pid, cwd, headers } = dataOf(await runner.invoke(program(), event));
    expect(cwd).toBe(FIXTURES);
    expect(headers['lambda-runtime-deadline-ms']).toBe(String(Date.parse(event.context.deadline)));
    expect(headers['lambda-runtime-invoked-function-arn']).toMatch(/^arn:aws:lambda:/);
    expect(dataOf(await call(program())).pid).toBe(pid);
  });

  test('gets only the settings that it declares, and AWS settings only with IAM', async () => {
    const aws = { AWS_PROFILE: 'ops', AWS_ENDPOINT_URL_S3: 'http://127.0.0.1:9', AWS_SECRET_ACCESS_KEY: 'key' };
    const settings = { ...aws, HOME: '/home/ops', TOKEN: 't0k', URL: 'u', OTHER: 'o', SLACK_BOT_TOKEN: 'xoxb' };
    const { call } = await testRunner({ settings });
    const { env } = dataOf(await call(program({ uses: { secrets: ['TOKEN', 'UNSET'], env: ['URL'] } })));
    const names = Object.keys(env).filter((name) => !/^(AWS_)?LAMBDA_|^__CF_/.test(name));
    expect(names.sort()).toEqual(['HOME', 'LANG', 'PATH', 'TMPDIR', 'TOKEN', 'URL']);
    expect(env.HOME).not.toBe(settings.HOME);

    const withIam = program({ version: '2.0.0', uses: { iam: [{ actions: ['s3:GetObject'], resources: ['*'] }] } });
    expect(dataOf(await call(withIam)).env).toMatchObject({ ...aws, AWS_CONFIG_FILE: '/home/ops/.aws/config' });
    const greedy = program({ version: '3.0.0', uses: { secrets: ['SLACK_BOT_TOKEN'] } });
    expect(await call(greedy)).toMatchObject({ kind: 'not_started', ...saying("the bot's alone") });
  });

  test('has its output logged under the run id, with secrets hidden there and in errors', async () => {
    const secret = 'first/half\nsecond"half';
    const { call, logged } = await testRunner({ settings: { KEY: secret } });
    const skill = program({ uses: { secrets: ['KEY'] } });
    const print = `100%s ${secret}\n${JSON.stringify(secret)}\n${'x'.repeat(200_000)}\n`;
    const failed = await call(skill, { print, error: JSON.stringify({ errorMessage: `bad ${secret}` }) });
    expect(failed).toMatchObject({ message: 'The skill crashed: bad ••••••' });
    await vi.waitFor(() => expect(logged).toHaveLength(4), PATIENTLY);
    const lines = ['100%s ••••••', '••••••', '"••••••"', expect.stringContaining('left out')];
    expect(logged).toMatchObject(lines.map((msg) => ({ msg, run: 'run-1', skill: 'sample.program' })));
  });

  test('has a Runtime API that refuses browsers, and replies to calls that it does not hold', async () => {
    const { call } = await testRunner();
    const { env, pid } = dataOf(await call(program()));
    const api = `http://${env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
    for (const headers of [{ Origin: 'null' }, { Host: 'example.test' }, { 'Sec-Fetch-Site': 'cross-site' }]) {
      const [response] = await once(get(`${api}/next`, { headers }), 'response');
      expect(response.resume().statusCode).toBe(403);
    }
    expect((await fetch(`${api}/guess/response`, { method: 'POST', body: '{}' })).status).toBe(400);
    expect(dataOf(await call(program())).pid).toBe(pid);
  });

  test.runIf(process.platform === 'linux')("is told from another user's by who owns the connection", async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const client = connect((server.address() as AddressInfo).port, '127.0.0.1');
    onTestFinished(() => {
      client.destroy();
      server.close();
    });
    const [socket] = await once(server, 'connection');
    const uid = process.geteuid?.() ?? 0;
    expect(await isFromAnotherUser(socket, uid)).toBe(false);
    expect(await isFromAnotherUser(socket, uid + 1)).toBe(true);
  });
});

describe('a failure', () => {
  test('touches its own call alone', async () => {
    const { call, hold } = await testRunner();
    const bystander = hold(program());
    await bystander.pids();
    const faults = [
      [{ raw: 'not json' }, { cause: 'garbage' }],
      [{ bytes: 7_000_000 }, { cause: 'garbage', ...saying('6 MB') }],
      [{ error: '{"errorType":"Runtime.ImportModuleError"}' }, { cause: 'crash' }],
      [{ skip: true }, { cause: 'crash', ...saying('without replying') }],
      [
        { complain: 'out of cheese', exit: 3 },
        { cause: 'crash', ...saying('status 3.\nout of cheese') },
      ],
    ];
    for (const [input, expected] of faults)
      expect(await call(program(), input)).toMatchObject({ kind: 'lost', ...expected });
    bystander.release();
    expect((await bystander.outcome).kind).toBe('replied');
  });

  test.each([
    ['a missing command', ['no-such-program'], 'no-such-program cannot be run'],
    ['an early exit', ['sh', '-c', 'echo no module >&2; exit 1'], 'status 1.\nno module'],
    ['a reported failure to start', [process.execPath, 'handler.mjs', 'init-error'], 'ImportError: no pandas'],
  ])('%s is not started, with the cause, for every call', async (_, command, cause) => {
    const { call } = await testRunner();
    const outcomes = await Promise.all([call(program({}, command)), call(program({}, command))]);
    expect(outcomes).toEqual(Array(2).fill({ kind: 'not_started', ...saying(cause) }));
  });

  test('a process that hangs while starting leaves its call not started, and holds up no later one', async () => {
    const { call } = await testRunner();
    const marker = join(scratchFolder(), 'pid');
    const hangOnce = 'if [ -e "$1" ]; then exec "$0" handler.mjs; fi; echo "[$$]" > "$1"; sleep 600';
    const skill = program({ timeout_ms: 600_000 }, ['sh', '-c', hangOnce, process.execPath, marker]);
    expect(await call(skill, {}, 300)).toMatchObject({ kind: 'not_started', ...saying('still starting') });
    await pidsIn(marker);
    expect((await call(skill)).kind).toBe('replied');
  });

  test('a timeout kills the process and its children', async () => {
    const { call, hold } = await testRunner();
    await call(program());
    const stuck = hold(program(), { child: true }, 1500);
    expect(await stuck.outcome).toMatchObject({ kind: 'lost', cause: 'timeout' });
    await expectEnded(await stuck.pids());
  });

  test('a process that exits after each reply is replaced', async () => {
    const { call } = await testRunner({ poolSize: 1 });
    const outcomes = await Promise.all([1, 2].map(() => call(program(), { thenExit: true })));
    expect(new Set(outcomes.map((outcome) => dataOf(outcome).pid)).size).toBe(2);
  });

  test('of the bot itself leaves no process behind', async () => {
    const [dataDir, pidFile] = [scratchFolder(), join(scratchFolder(), 'pids')];
    const args = ['--import', 'tsx', join(FIXTURES, 'bot.ts'), dataDir, pidFile];
    const bot = spawn(process.execPath, args, { detached: true, stdio: 'ignore' });
    const pids = await pidsIn(pidFile).finally(() => process.kill(-(bot.pid as number), 'SIGKILL'));
    await expectEnded(pids);
  });
});

describe('a pool', () => {
  test('runs twenty slow calls at once, and no more', async () => {
    const { call, hold } = await testRunner();
    const held = Array.from({ length: 20 }, () => hold(program()));
    const pids = await Promise.all(held.map(({ pids }) => pids()));
    expect(new Set(pids.flat()).size).toBe(20);
    expect(await call(program(), {}, 400)).toMatchObject({ kind: 'not_started', ...saying('busy') });
  });

  test('serves a burst of quick calls without a process for each', async () => {
    const { call } = await testRunner({ poolSize: 40 });
    const outcomes = await Promise.all(Array.from({ length: 40 }, () => call(program())));
    expect(new Set(outcomes.map((outcome) => dataOf(outcome).pid)).size).toBeLessThan(20);
  });

  test("keeps to a skill's concurrency, and delays no other skill when it is full", async () => {
    const { call, hold } = await testRunner();
    const single = program({ concurrency: 1 });
    const first = hold(single);
    const [pid] = await first.pids();
    const second = call(single);
    expect(await call(single, {}, 400)).toMatchObject({ kind: 'not_started' });
    expect((await call(program({ version: '2.0.0' }))).kind).toBe('replied');
    first.release();
    expect(dataOf(await second).pid).toBe(pid);
  });

  test('stops an idle process and removes its home', async () => {
    const { call } = await testRunner({ idleMs: 50 });
    const { pid, env } = dataOf(await call(program()));
    await expectEnded([pid]);
    await vi.waitFor(() => expect(existsSync(env.HOME as string)).toBe(false), PATIENTLY);
  });

  test('stops the spare processes of a burst early, and keeps one warm', async () => {
    const { call, hold } = await testRunner({ idleMs: 8_000 });
    const [first, last] = [hold(program()), hold(program())];
    const [spare, [kept]] = await Promise.all([first.pids(), last.pids()]);
    for (const held of [first, last]) {
      held.release();
      await held.outcome;
    }
    await expectEnded(spare);
    expect(dataOf(await call(program())).pid).toBe(kept);
  });

  test('of a retired version finishes its calls and then stops, while the live one stays warm', async () => {
    const { runner, call, hold } = await testRunner();
    const edited = program({}, undefined, 'b');
    const old = hold(program());
    const [oldPids, { pid }] = [await old.pids(), dataOf(await call(edited))];
    runner.retire([edited]);
    old.release();
    expect((await old.outcome).kind).toBe('replied');
    await expectEnded(oldPids);
    expect(dataOf(await call(edited)).pid).toBe(pid);
  });

  test('is restarted only when a setting of its own changes', async () => {
    const settings = { TOKEN: 'old', OTHER: 'old' };
    const { runner, call } = await testRunner({ settings });
    const skill = program({ uses: { secrets: ['TOKEN'] } });
    const after = async (change: object) => {
      Object.assign(settings, change);
      runner.retire([skill]);
      return dataOf(await call(skill));
    };
    const { pid } = await after({});
    expect((await after({ OTHER: 'new' })).pid).toBe(pid);
    expect((await after({ TOKEN: 'new' })).env.TOKEN).toBe('new');
    await expectEnded([pid]);
  });

  test('that closes loses the call in flight, starts no other, and leaves no process', async () => {
    const { runner, call, hold } = await testRunner({ poolSize: 1 });
    const running = hold(program(), { child: true });
    const waiting = call(program());
    const pids = await running.pids();
    await runner.close();
    const outcomes = await Promise.all([running.outcome, waiting, call(program())]);
    expect(outcomes.map(({ kind }) => kind)).toEqual(['lost', 'not_started', 'not_started']);
    await expectEnded(pids);
  });
});
