import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { toManifest } from '../../../bot/catalog/registry/to-manifest.ts';
import { startFileServer } from '../../../bot/workbench/testing/file-server.ts';
import { serve } from '../../support/loopback-server.ts';

const folder = new URL('../../../skills/examples/text_diff/', import.meta.url);
const { command, ...declaration } = parse(readFileSync(new URL('skill.yaml', folder), 'utf8'));
const fitsOutput = new Ajv2020({ strict: false, validateFormats: false }).compile(
  toManifest('examples', 'text_diff', declaration).output,
);

/** Starts the manifest's command behind a Runtime API that hands out these events, and collects what it posts. */
async function invoke(...events: object[]) {
  const waiting = [...events];
  const api = await serve(({ path }, response) => {
    if (path !== '/2018-06-01/runtime/invocation/next') response.writeHead(202).end();
    else if (waiting.length)
      response.setHeader('lambda-runtime-aws-request-id', 'r').end(JSON.stringify(waiting.shift()));
  });
  const child = spawn(command[0], command.slice(1), {
    cwd: folder,
    env: { PATH: process.env.PATH, AWS_LAMBDA_RUNTIME_API: api.host },
  });
  onTestFinished(() => void child.kill());
  const posts = () => api.received.filter(({ method }) => method === 'POST');
  await expect.poll(() => posts().length, { timeout: 60_000 }).toBe(events.length);
  return posts().map(({ path, body }) => ({ ending: path.split('/').at(-1), ...JSON.parse(body) }));
}

async function compare(before: string | Buffer, after: string, overrides = {}) {
  const { files, urlOf, close } = await startFileServer();
  onTestFinished(close);
  function store(name: string, bytes: Buffer) {
    files.set(name, bytes);
    return {
      id: name,
      name,
      size: bytes.length,
      sha256: createHash('sha256').update(bytes).digest('hex'),
      url: urlOf(name),
    };
  }
  const input = {
    before: { ...store('old.txt', Buffer.from(before)), ...overrides },
    after: store('new.txt', Buffer.from(after)),
  };
  const [reply] = await invoke({ op: 'run', input, context: { uploads: [{ id: 'slot', url: urlOf('slot') }] } });
  if (reply.code === 200) expect(fitsOutput(reply.data)).toBe(true);
  return { ...reply, uploaded: files.get('slot') };
}

test('changed lines are shown and counted', async () => {
  const { data } = await compare('a\n-- 旧\n', 'a\n++ 新\nc\n');
  expect(data).toEqual({
    added: 2,
    removed: 1,
    text: '--- old.txt\n+++ new.txt\n@@ -1,2 +1,3 @@\n a\n--- 旧\n+++ 新\n+c\n',
  });
});

test('a byte order mark and line endings are no difference', async () => {
  expect((await compare('\uFEFFa\r\nb\r\n', 'a\nb')).data).toEqual({ added: 0, removed: 0 });
});

test('a long diff is returned as a file', async () => {
  const { data, uploaded } = await compare('', 'line\n'.repeat(1000));
  expect(data.file).toMatchObject({ id: 'slot', sha256: createHash('sha256').update(uploaded).digest('hex') });
});

test('binary, oversized and damaged files are refused', async () => {
  expect((await compare(Buffer.from([0x89, 0xff]), '')).code).toBe(415);
  expect((await compare('\n'.repeat(5001), '')).code).toBe(413);
  expect((await compare('a', '', { size: 1_000_001 })).code).toBe(413);
  expect((await compare('a', '', { sha256: '0' })).code).toBe(502);
});

test('a crash is reported as an error, and the next event is still served', async () => {
  const replies = await invoke({ op: 'run' }, { op: 'health' });
  expect(replies).toMatchObject([{ ending: 'error' }, { ending: 'response', code: 200 }]);
});
