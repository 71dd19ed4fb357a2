import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../bot/workbench/fake-slack/listen.ts';
import { connectBolt, openWorkspace } from '../../support/bolt-app.ts';

/** An app that gives these statuses in turn, and then no answer at all. */
async function startApp(statuses: number[], headers = {}) {
  const { slack } = await openWorkspace({ retryDelaysMs: [0, 1, 2] });
  const { server, origin, close } = await listen(0, '127.0.0.1');
  onTestFinished(close);
  const retries: unknown[] = [];
  server.on('request', (request, response) => {
    const status = statuses[retries.push(request.headers['x-slack-retry-num']) - 1];
    if (status) response.writeHead(status, headers).end();
  });
  slack.connect(origin);
  return { slack, retries };
}

test.each([
  ['until it is acknowledged', [500, 200], {}, [undefined, '1']],
  ['three times at most', [500, 500, 500, 500, 500], {}, [undefined, '1', '2', '3']],
  ['unless the app says not to', [500, 500], { 'x-slack-no-retry': '1' }, [undefined]],
])('an event is retried %s', async (_title, statuses, headers, expected) => {
  const { slack, retries } = await startApp(statuses, headers);
  const said = await slack.say({ text: 'hello' });
  await said.settled;
  expect(said.status).toBe(500);
  expect(retries).toEqual(expected);
});

test('a command that is not acknowledged in time shows its user an error', async () => {
  const { slack } = await startApp([]);
  slack.settings.ackTimeoutMs = 20;
  expect(await slack.command({ command: '/project' })).toMatchObject({ status: 0, body: 'timeout' });
  expect(slack.ephemerals('member')[0]?.text).toContain('/project failed');
});

test('Bolt accepts a redelivery as a retry and refuses a wrong signature', async () => {
  const { slack } = await openWorkspace();
  const retries: unknown[] = [];
  (await connectBolt(slack)).message(async ({ context }) => void retries.push(context.retryNum));
  const [payload = {}] = (await slack.say({ text: 'hello' })).payloads;
  expect((await slack.deliver(payload, { signature: 'v0=00' })).status).toBe(401);
  expect((await slack.deliver(payload, { retryNum: 2 })).status).toBe(200);
  await slack.waitFor(() => retries.length === 2);
  expect(retries).toEqual([undefined, 2]);
});

test('a Socket Mode app that is asked to reconnect goes on receiving events', async () => {
  const { slack } = await openWorkspace();
  await connectBolt(slack, 'socket');
  slack.sockets.recycle();
  await slack.waitFor(() => slack.calls('apps.connections.open').length === 2 && slack.sockets.count === 1);
  expect((await (await slack.say({ text: 'hello' })).settled).status).toBe(200);
});
