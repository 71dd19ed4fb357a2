import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attachFile, runSkill } from 'skillhand/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import skill from '../../../skills/dev/git_log_read/skill.ts';
import privateSkill from '../../../skills/dev/private_git_log_read/skill.ts';
import { serve } from '../../support/loopback-server.ts';

const repo = mkdtempSync(join(tmpdir(), 'skillhand-git-'));
let minutes = 0;

function git(args: string, input?: string): Buffer {
  const GIT_COMMITTER_DATE = new Date(Date.now() - 86_400_000 + 60_000 * minutes++).toISOString();
  return execFileSync('git', args.split(' '), {
    cwd: repo,
    stdio: 'pipe',
    input,
    env: { PATH: process.env.PATH, GIT_COMMITTER_DATE },
  });
}

const gitsOwnLog = (args: string) =>
  String(git(`log --format=%h --abbrev=10 ${args}`))
    .trim()
    .split('\n');
const shas = ({ data }: { data: { commits: { sha: string }[] } }) => data.commits.map(({ sha }) => sha);

beforeAll(() => {
  for (const step of ['init -q -b trunk', 'config user.name 开发者', 'config user.email dev@example.com']) git(step);
  writeFileSync(join(repo, 'large.bin'), randomBytes(300_000));
  git('add large.bin');
  for (const step of ['commit -qm start', 'tag -am v1 v1', 'branch side']) git(step);
  for (let round = 0; round < 6; round++) {
    git(`checkout -q ${round % 2 ? 'trunk' : 'side'}`);
    git(`commit -q --allow-empty -m 修复${round}`);
  }
  git('merge -q --no-ff -m merge side');
});
afterAll(() => rmSync(repo, { recursive: true }));

/** Git's own upload-pack behind its HTTP protocol. */
async function serveRepo({ filter = true, login = '' } = {}) {
  const packSizes: number[] = [];
  const uploadPack = `-c uploadpack.allowFilter=${filter} upload-pack --stateless-rpc`;
  const server = await serve(({ path, headers, body }, response) => {
    if (login && headers.authorization !== `Basic ${btoa(login)}`) return response.writeHead(401).end();
    if (path === '/app.git/info/refs?service=git-upload-pack') {
      response.setHeader('content-type', 'application/x-git-upload-pack-advertisement');
      return response.end(`001e# service=git-upload-pack\n0000${git(`${uploadPack} --advertise-refs .`)}`);
    }
    if (path !== '/app.git/git-upload-pack') return response.writeHead(404).end();
    const answer = git(`${uploadPack} .`, body);
    packSizes.push(answer.length);
    return response.end(answer);
  });
  return { ...server, packSizes, remote: `${server.url}/app.git`, env: { ALLOWED_PRIVATE_HOSTS: server.host } };
}

test.each([true, false])("a remote's log equals git's own at every limit (filter: %s)", async (filter) => {
  const { remote, env, packSizes } = await serveRepo({ filter });
  for (let limit = 1; limit <= 9; limit++) {
    const reply = await runSkill(skill, { remote, limit, since: '2d' }, { env });
    expect([shas(reply), reply.data.truncated]).toEqual([gitsOwnLog(`-${limit}`), limit < 8]);
  }
  expect(Math.max(...packSizes) < 10_000, 'files are left on a server that can filter').toBe(filter);
});

test('a branch or an annotated tag can be read, and text keeps its characters', async () => {
  const { remote, env } = await serveRepo();
  const side = await runSkill(skill, { remote, branch: 'side' }, { env });
  expect(side.data.commits[0]).toMatchObject({ author: '开发者', subject: '修复4' });
  expect(shas(await runSkill(skill, { remote, branch: 'v1' }, { env }))).toEqual(gitsOwnLog('v1'));
  expect((await runSkill(skill, { remote, since: '1h' }, { env })).data).toMatchObject({
    branch: 'trunk',
    commits: [],
  });
});

test('a bundle of a range gives that range', async () => {
  git('bundle create -q range.bundle v1..trunk');
  const reply = await runSkill(skill, { bundle: attachFile(join(repo, 'range.bundle')) });
  expect(shas(reply)).toEqual(gitsOwnLog('v1..trunk'));
});

test('the token opens a configured private repository, and nothing else can be named', async () => {
  const { remote, env: open } = await serveRepo({ login: 'x-access-token:s3cret' });
  const env = { GIT_PRIVATE_REMOTES: `app=${remote}`, GIT_TOKEN: 's3cret' };
  expect(shas(await runSkill(privateSkill, {}, { env }))).toEqual(gitsOwnLog('trunk'));
  expect((await runSkill(privateSkill, { remote }, { env })).code).toBe(404);
  expect((await runSkill(privateSkill, {}, { env: { ...env, GIT_TOKEN: 'old' } })).message).toMatch(/GIT_TOKEN/);
  expect((await runSkill(skill, { remote }, { env: { ...env, ...open } })).code).toBe(401);
});

test("the token goes to the first repository's host, and to no other that is listed", async () => {
  const other = await serveRepo();
  const env = { GIT_PRIVATE_REMOTES: `app=http://127.0.0.1:1/app.git, lib=${other.remote}`, GIT_TOKEN: 's3cret' };
  const reply = await runSkill(privateSkill, { remote: 'lib' }, { env });
  expect([reply.code, reply.message, other.received]).toEqual([412, expect.stringContaining('not sent'), []]);
});

test('a repository that has moved is followed, without the token', async () => {
  const moved = await serveRepo();
  const old = await serve(({ path }, response) => response.writeHead(301, { location: moved.url + path }).end());
  const env = { ...moved.env, GIT_PRIVATE_REMOTES: `app=${old.url}/app.git`, GIT_TOKEN: 's3cret' };
  expect(shas(await runSkill(privateSkill, {}, { env }))).toEqual(gitsOwnLog('trunk'));
  expect(moved.received.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});
