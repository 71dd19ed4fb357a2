import { get } from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { startPlayground } from '../../../bot/workbench/playground/index.ts';
import type { Action, Snapshot } from '../../../bot/workbench/playground/protocol.ts';
import { openWorkspace } from '../../support/bolt-app.ts';

const hello: Action = { type: 'say', channel: 'general', text: 'hello' };

async function start() {
  const { slack, client } = await openWorkspace({ retryDelaysMs: [] });
  const { url, close } = await startPlayground({ slack, suggestions: [], inspect: async () => undefined });
  onTestFinished(close);
  function act(action: Action, headers: Record<string, string> = { origin: url }, body = new FormData()) {
    body.set('action', JSON.stringify(action));
    return fetch(`${url}/users/member/actions`, { method: 'POST', headers, body });
  }
  return { slack, client, url, act };
}

test('the page and all that it needs are served under a strict content policy, with no build step', async () => {
  const { url } = await start();
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'none'; script-src 'self';");
  for (const path of ['main.js', 'main.css', 'icon.svg', 'font.woff2']) {
    const response = await fetch(`${url}/${path}`);
    expect([path, response.status, (await response.arrayBuffer()).byteLength > 200]).toEqual([path, 200, true]);
  }
});

test('only its own page can act or read', async () => {
  const { slack, url, act } = await start();
  expect((await act(hello, { origin: 'http://elsewhere.example' })).status).toBe(403);
  expect((await act(hello, {})).status).toBe(403);
  expect(slack.messages('general')).toEqual([]);
  expect((await act(hello)).status).toBe(200);
  expect(slack.messages('general')).toHaveLength(1);

  const statusWith = (headers: Record<string, string>) =>
    new Promise((resolve) => get(`${url}/runs/r1`, { headers }, (response) => resolve(response.resume().statusCode)));
  expect(await statusWith({ host: 'elsewhere.example' })).toBe(403);
  expect(await statusWith({ 'sec-fetch-site': 'cross-site' })).toBe(403);
  expect(await statusWith({ host: 'localhost:3000' })).toBe(404);
});

test('uploaded HTML and SVG are only ever downloads', async () => {
  const { slack, url } = await start();
  const { message } = await slack.say({
    files: ['a.html', 'a.svg', 'a.png'].map((name) => ({ name, content: '<p>' })),
  });
  const responses = await Promise.all((message.files ?? []).map(({ id }) => fetch(`${url}/files/${id}`)));
  expect(responses.map(({ headers }) => headers.get('content-type'))).toEqual([
    'application/octet-stream',
    'application/octet-stream',
    'image/png',
  ]);
});

test('a deleted file no longer downloads', async () => {
  const { slack, client, url } = await start();
  await client.filesUploadV2({ channel_id: 'C0GENERAL', content: 'mine', filename: 'a.txt' });
  const { id = '' } = slack.uploads()[0] ?? {};
  expect(await (await fetch(`${url}/files/${id}`)).text()).toBe('mine');
  await client.files.delete({ file: id });
  expect((await fetch(`${url}/files/${id}`)).status).toBe(404);
});

test('a form that is cut off or malformed posts nothing, and the next one works', async () => {
  const { slack, url, act } = await start();
  const head = '--b\r\ncontent-disposition: form-data; name="files"; filename="a.txt"\r\n\r\nhalf';
  const headers = { origin: url, 'content-type': 'multipart/form-data; boundary=b' };
  const post = (init: RequestInit) => fetch(`${url}/users/member/actions`, { method: 'POST', headers, ...init });
  expect((await post({ body: head })).status).toBe(400);
  expect((await post({ body: 'x', headers: { origin: url } })).status).toBe(400);
  const stalled = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from(head)) });
  await expect(post({ body: stalled, duplex: 'half', signal: AbortSignal.timeout(200) })).rejects.toThrow();

  const form = new FormData();
  form.append('files', new Blob(['收入']), '销售 50%.csv');
  await act(hello, { origin: url }, form);
  const files = slack.messages('general').flatMap((message) => message.files ?? []);
  expect(files.map((file) => `${file.name} ${slack.bytes(file)}`)).toEqual(['销售 50%.csv 收入']);
});

test("text in a form's file field is never read as a path", async () => {
  const { slack, client, url, act } = await start();
  const text = { type: 'plain_text' as const, text: 'Table' };
  const { view } = await client.views.open({
    trigger_id: String((await slack.command({ command: '/project' })).payload.trigger_id),
    view: {
      type: 'modal',
      title: text,
      submit: text,
      blocks: [{ type: 'input', block_id: 'table', label: text, element: { type: 'file_input' } }],
    },
  });
  const form = new FormData();
  form.set('field:table', fileURLToPath(new URL('fixtures/sales.csv', import.meta.url)));
  const response = await act({ type: 'submit', viewId: view?.id ?? '' }, { origin: url }, form);
  expect(await response.json()).toEqual({ errors: { table: 'Please complete this required field.' } });
  expect(slack.files.all()).toEqual([]);
});

test("a user is sent neither private channels nor other people's DMs and ephemeral messages", async () => {
  const { slack, client, url } = await start();
  await slack.say({ user: 'admin', channel: 'leadership', text: 'private' });
  await slack.say({ user: 'admin', channel: 'dm', text: 'direct' });
  await client.chat.postEphemeral({ channel: 'C0GENERAL', user: 'U0ADMIN', text: 'ephemeral' });
  await slack.say({ user: 'admin', text: 'public' });

  let stream = '';
  for await (const chunk of (await fetch(`${url}/users/member/events`)).body ?? []) {
    stream += Buffer.from(chunk).toString();
    if (stream.endsWith('}\n\n')) break;
  }
  const snapshot: Snapshot = JSON.parse(stream.split('data: ')[1] ?? '');
  expect(snapshot.messages.map(({ text }) => text)).toEqual(['public']);
});
