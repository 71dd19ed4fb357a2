import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Finding } from '../../../bot/cli/doctor/examination.ts';
import { newRunId } from '../../../bot/engine/record/request.ts';
import { frontDoor } from '../../../bot/operations/front-door.ts';
import { operatorOf } from '../../../bot/operations/operator.ts';
import { startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { probeBot } from '../../support/bot.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli, executable, root, startServer } from '../../support/cli.ts';
import { userFolder } from '../../support/skill-folder.ts';

await bundledCli();

const LIVE = ['doctor', '--live', '--channel', 'general'];
const CHECKS = ['Channel', 'Post', 'Update', 'Thread read', 'File out', 'File in', 'Skill', 'Planner', 'Clean-up'];

const copySkill = (before = '') => `import { defineSkill, file, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0', description: 'Copies a file.', effect: 'none',
  input: z.object({ source: file('A file.') }), output: z.object({ copy: file('Its copy.') }),
  async run({ source }, call) {
    ${before}
    return { message: 'Copied.', data: { copy: await call.write('copy.csv', await call.read(source)) } };
  },
});`;

/** A thinking model, whose calls are refused if they come back without their reasoning. */
function thinker({ tools, results }) {
  if (results.length > 0) return { text: 'It is done.' };
  const isTicket = tools.some(({ name }) => name === 'find_ticket');
  const call = isTicket
    ? { skill: 'find_ticket', input: { number: 4172 } }
    : { skill: 'copy', input: { source: 'skillhand-doctor.csv' } };
  return { reasoning: 'A tool is wanted.', calls: [call] };
}

async function setUp({ skill = copySkill(), script = undefined, env = {} } = {}) {
  const slack = await startFakeSlack();
  const model = script && (await startScriptedModel(script));
  onTestFinished(async () => void (await Promise.all([slack.close(), model?.close()])));
  const { dir, cacheDir } = userFolder({
    'skillhand.yaml': 'skills: []',
    ...(skill && { 'skills/team/copy/skill.ts': skill }),
  });
  const all = {
    ...{ SKILLHAND_DIR: dir, SKILLHAND_CACHE_DIR: cacheDir },
    ...{ SLACK_BOT_TOKEN: slack.botToken, SLACK_SIGNING_SECRET: slack.signingSecret, SLACK_API_URL: slack.apiUrl },
    ...(model && { SKILLHAND_MODEL: 'small', OPENAI_BASE_URL: model.url, SKILLHAND_MODEL_CONTEXT_TOKENS: '16384' }),
    ...env,
  };
  const live = async (channel = 'general') => read(await cli([...LIVE.slice(0, -1), channel, '--yes', '--json'], all));
  const remains = () => [
    ...slack.workspace.messages.map((it) => it.text),
    ...slack.files.all().map((it) => it.file.name),
  ];
  return { slack, model, dir, env: all, live, remains };
}

function read({ status, stdout }) {
  const findings: Finding[] = JSON.parse(stdout).findings.filter(({ check }) =>
    [...CHECKS, 'Live', 'Bot'].includes(check),
  );
  const having = (wanted: string) => findings.filter((it) => it.status === wanted);
  return { status, findings, failed: having('failed'), passed: [...new Set(having('ok').map(({ check }) => check))] };
}

const about = (check: string, words: RegExp) => ({ check, message: expect.stringMatching(words) });
const allBut = (...checks: string[]) => CHECKS.filter((it) => !checks.includes(it));

test('the whole path runs in the channel, through a rate limit and late shares, and only what people said is left there', async () => {
  const { slack, model, env, live, remains } = await setUp({ script: thinker });
  const seen: string[] = [];
  slack.workspace.on('post', (message) => {
    seen.push(message.files?.[0]?.name ?? String(message.metadata?.event_payload.key ?? message.user));
    if (message.metadata?.event_payload.doctor)
      slack.workspace.post({
        channel: message.channel,
        thread_ts: message.ts,
        user: 'U0MEMBER',
        text: 'What is this?',
      });
  });
  slack.settings.shareDelayMs = 700;
  slack.failNext('chat.postMessage', { retryAfter: 1 });
  slack.failNext('files.delete', { status: 503 });

  expect(await live()).toMatchObject({ status: 0, passed: CHECKS });
  expect(seen).toEqual(expect.arrayContaining(['skillhand-doctor.csv', 'receipt', 'copy.csv', 'answer:1']));
  expect(model.requests.at(-1)).toMatchObject({ refused: undefined, results: [expect.stringContaining('copy.csv')] });
  expect(remains()).toEqual(['What is this?']);
  const { total } = (await cli(['usage', '--json'], env)).json();
  expect([total.requests, total.prompt_tokens > 0]).toEqual([0, true]);
});

test('without a terminal or --yes, and without a channel, it refuses before it does anything', async () => {
  const { slack, dir, env } = await setUp();
  const refusal = (words: string) => ({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
  expect(await cli(LIVE, env)).toMatchObject(refusal('Add --yes'));
  expect(await cli(['doctor', '--live', '--yes'], env)).toMatchObject(refusal('--channel NAME'));
  expect(await cli(['doctor', '--channel', 'general'], env)).toMatchObject(refusal('is for --live'));
  expect([slack.calls(), existsSync(join(dir, '.skillhand'))]).toEqual([[], false]);
});

test.each([
  ['n', 1, /Nothing was done/],
  ['y', 0, /Deleted all that was posted/],
])('on a terminal it asks, and %s is taken at its word', async (answer, status, words) => {
  const { slack, env } = await setUp();
  const pty = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const child = spawn('python3', ['-c', pty, process.execPath, ...executable.entry, ...LIVE], {
    cwd: root,
    env: { PATH: process.env.PATH, SKILLHAND_EMBEDDINGS: 'off', ...env },
  });
  let shown = '';
  child.stdout.on('data', (chunk) => (shown += chunk));
  await vi.waitUntil(() => shown.includes('Go on? [y/N]'), { timeout: 30_000 });
  expect([shown, slack.calls()]).toEqual([expect.stringContaining('files in general'), []]);
  child.stdin.write(`${answer}\n`);
  expect([(await once(child, 'close'))[0], shown]).toEqual([status, expect.stringMatching(words)]);
  expect(slack.calls().length > 0).toBe(answer === 'y');
});

test.each([
  ['chat:write', 'Post', ['Update', 'Thread read']],
  ['channels:history', 'Thread read', []],
  ['files:write', 'File out', ['File in']],
  ['files:read', 'File in', []],
])(
  'without %s, %s fails by that name, and all that does not need it is still checked',
  async (scope, check, needing) => {
    const { slack, live, remains } = await setUp();
    slack.settings.scopes.delete(scope);
    expect(await live()).toMatchObject({
      status: 1,
      failed: [about(check, new RegExp(`${scope}.*reinstall`))],
      passed: allBut(check, ...needing, 'Planner'),
    });
    expect(remains()).toEqual([]);
  },
);

test.each([
  ['a channel that the bot is not in', '#random', {}, /not in #random.*\/invite/],
  ['its id', 'C0RANDOM', {}, /not in C0RANDOM.*\/invite/],
  ['a name that no channel has', 'genral', {}, /no such channel, or it is private/],
  ['an id that no channel has', 'C0NOWHERE', {}, /no such channel, or it is private/],
  ['a bad token', 'general', { SLACK_BOT_TOKEN: 'xoxb-wrong' }, /invalid_auth.*SLACK_BOT_TOKEN/],
])('%s fails with its fix, and the skill is checked without Slack', async (_, channel, env, words) => {
  const { slack, live } = await setUp({ env });
  slack.addChannel({ id: 'C0RANDOM', name: 'random', members: [slack.users.member] });
  expect(await live(channel)).toMatchObject({
    status: 1,
    failed: [about('Channel', words)],
    passed: ['Skill', 'Clean-up'],
  });
});

test('a model that fails its second turn, and a skill that cannot reach its files, each fail with their own fix', async () => {
  const { live, remains } = await setUp({
    script: (request) =>
      request.results.length > 0 ? { status: 400, message: 'Unknown role: tool.' } : thinker(request),
    skill: copySkill(
      "globalThis.fetch = () => Promise.reject(new TypeError('fetch failed', { cause: new Error('connect EPERM') }));",
    ),
  });
  expect((await live()).failed).toMatchObject([
    about('Skill', /team\.copy cannot reach its files.*connect EPERM.*firewall/),
    about('Planner', /second turn.*Unknown role: tool.*SKILLHAND_MODEL_PROTOCOL/),
  ]);
  expect(remains()).toEqual([]);
});

const picky = copySkill("if (call.context.channel === 'cli') return { message: 'Nothing to copy.', data: {} };");
test.each([
  ['only talks', () => ({ text: 'Sure!' }), undefined, /no valid call.*SKILLHAND_MODEL/],
  ['refuses the key', () => ({ status: 401 }), undefined, /refused the key\. Check OPENAI_API_KEY/],
  [
    'takes no tools',
    () => ({ status: 400, message: 'It does not support tools' }),
    undefined,
    /not support tools.*calls tools/,
  ],
  ['makes a call that fails', thinker, picky, /did not succeed.*stronger/],
])('a model that %s fails the planner, with the cause and the fix', async (_, script, skill, words) => {
  const { live } = await setUp({ script, skill });
  expect(await live()).toMatchObject({ status: 1, failed: [about('Planner', words)] });
});

test("its run is not in the channel's list of projects", async () => {
  const bot = await probeBot();
  const operator = operatorOf(bot.local.engine);
  const [check, work] = [newRunId(), newRunId()];
  for (const start of [{ id: check, isCheck: true }, { id: work }]) {
    await operator.startIn({ channel: 'C0GENERAL' }, start, { kind: 'skill', name: 'probe.read' }, {});
    await bot.finished(start.id);
  }
  await bot.local.driver.idle();
  const member = frontDoor(bot.local.engine).as({
    via: 'command',
    user: 'U0MEMBER',
    channel: 'C0GENERAL',
    isPrivate: true,
  });
  expect((await member.list(10)).map(({ id }) => id)).toEqual([work]);
});

test('a post whose reply was lost is found and deleted, and what cannot be deleted is named', async () => {
  const { slack, live, remains } = await setUp({ skill: '' });
  slack.failNext('chat.postMessage', { status: 500, afterEffect: true });
  slack.failNext('files.delete', { error: 'cant_delete_file', times: 2 });
  const { failed, findings } = await live();
  expect(failed).toMatchObject([
    about('Post', /Slack answered 500/),
    about('Clean-up', new RegExp(`The file ${slack.files.all()[0].file.id} is still in Slack.*cant_delete_file`)),
  ]);
  expect(findings).toContainEqual({ status: 'note', ...about('Skill', /Add files\.compress_folder/) });
  expect(remains()).toEqual(['skillhand-doctor.csv']);
});

test('blocks that Slack refuses are reported, though the bot gets its text through', async () => {
  const { slack, live, remains } = await setUp();
  slack.workspace.on('post', ({ files }) => files && slack.failNext('chat.postMessage', { error: 'invalid_blocks' }));
  expect((await live()).failed).toMatchObject([about('Skill', /refused the layout/)]);
  expect(remains()).toEqual([]);
});

test('Ctrl-C in the middle of the run cancels it, and leaves nothing in the channel', async () => {
  const { slack, env, remains } = await setUp({ skill: copySkill('await new Promise((go) => setTimeout(go, 3000));') });
  const child = spawn(process.execPath, [...executable.entry, ...LIVE, '--yes', '--json'], {
    cwd: root,
    env: { PATH: process.env.PATH, SKILLHAND_EMBEDDINGS: 'off', ...env },
    detached: true,
  });
  const receipt = () => slack.workspace.messages.find(({ metadata }) => metadata?.event_payload.key === 'receipt');
  const run = String((await vi.waitUntil(receipt, { timeout: 30_000 })).metadata.event_payload.run);
  // A terminal signals the skill's process too.
  process.kill(-child.pid, 'SIGINT');
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  expect(read({ status, stdout })).toMatchObject({
    status: 130,
    failed: [about('Live', /stopped/)],
    passed: allBut('Skill', 'Planner'),
  });
  expect(remains()).toEqual([]);
  expect((await cli(['project', 'status', run, '--json'], env)).json().status).toBe('cancelled');
});

test("beside the playground it needs no settings, and a new bot's own skills are enough", async () => {
  const { dir, cacheDir } = userFolder({ 'skillhand.yaml': 'skills: [data.data_stats, data.data_chart]' });
  const env = { SKILLHAND_DIR: dir, SKILLHAND_CACHE_DIR: cacheDir };
  const playground = await startServer('dev', env);
  onTestFinished(() => playground.stop());
  const { status, passed, findings } = read(await cli([...LIVE, '--yes', '--json'], env));
  expect([status, passed]).toEqual([0, allBut('Planner')]);
  expect(findings[0]).toMatchObject(
    about('Bot', /Those below use the bot that is running.*playground's, and no model/),
  );
  expect(findings).toContainEqual({ status: 'ok', ...about('Skill', /data_chart read the file and wrote .*\.png/) });
});
