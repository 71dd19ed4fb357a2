import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { LambdaClient, type LambdaClientConfig } from '@aws-sdk/client-lambda';
import { expect, onTestFinished, test } from 'vitest';
import { lambdaClientOptions, lambdaInvoker } from '../../../bot/engine/invoke/lambda-invoker.ts';
import { sampleEvent, sampleSkill } from './sample-call.ts';

/** The real client, against a scripted Lambda on loopback. */
async function scriptedLambda(answer: (response: ServerResponse) => void, config: LambdaClientConfig = {}) {
  const requests: { url?: string; event: unknown }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, event: await json(request) });
    answer(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  const client = new LambdaClient({ ...lambdaClientOptions(), endpoint, region: 'us-east-1', credentials, ...config });
  const invoke = lambdaInvoker(client, ({ manifest }) => `fn-${manifest.name}`);
  return { server, requests, call: (event = sampleEvent()) => invoke(sampleSkill('echo'), event) };
}

test('the event goes to the named function, and its reply comes back', async () => {
  const reply = { code: 200, message: '好', data: { n: 1 } };
  const { call, requests } = await scriptedLambda((response) => response.end(JSON.stringify(reply)));
  const event = sampleEvent({ text: '收入' });
  expect(await call(event)).toEqual({ kind: 'replied', reply, durationMs: expect.any(Number) });
  expect(requests).toEqual([{ url: '/2015-03-31/functions/fn-echo/invocations', event }]);
});

test.each(['{"code":404}', '{"code":404,"message":null}'])('%s is a reply with an empty message', async (body) => {
  const { call } = await scriptedLambda((response) => response.end(body));
  expect(await call()).toMatchObject({ kind: 'replied', reply: { code: 404, message: '' } });
});

test.each([
  ['nothing', ''],
  ['text', 'done'],
  ['null', 'null'],
  ['a code in quotes', '{"code":"200"}'],
  ['a code that is no status', '{"code":0}'],
  ['a message that is no text', '{"code":200,"message":{}}'],
  ['broken UTF-8', Buffer.from('{"code":200,"message":"\xff"}', 'latin1')],
  ['over 6 MB', JSON.stringify({ code: 200, data: 'x'.repeat(6 * 1024 * 1024) })],
])('a reply of %s is garbage', async (_, body) => {
  const { call } = await scriptedLambda((response) => response.end(body));
  expect(await call()).toMatchObject({ kind: 'lost', cause: 'garbage' });
});

test.each([
  [{ errorType: 'KeyError', errorMessage: 'x' }, 'lost', 'crash'],
  [{ code: 200, message: 'looks fine' }, 'lost', 'crash'],
  [{ errorType: 'Runtime.ExitError', errorMessage: 'signal: killed' }, 'lost', 'crash'],
  [{ errorType: 'Sandbox.Timedout' }, 'lost', 'timeout'],
  [{ errorMessage: '2026-01-01T00:00:00Z id Task timed out after 3.00 seconds' }, 'lost', 'timeout'],
  [{ errorType: 'Function.ResponseSizeTooLarge' }, 'lost', 'garbage'],
  [{ errorType: 'Runtime.ImportModuleError' }, 'not_started', undefined],
])('the function error %j is %s', async (body, kind, cause) => {
  const { call } = await scriptedLambda((response) =>
    response.setHeader('X-Amz-Function-Error', 'Unhandled').end(JSON.stringify(body)),
  );
  expect(await call()).toEqual({ kind, cause, message: expect.any(String) });
});

test.each([
  ['TooManyRequestsException', 429, { kind: 'not_started', retryAfterMs: 7000 }],
  ['CodeArtifactUserPendingException', 409, { kind: 'not_started', retryAfterMs: 15_000 }],
  ['CodeArtifactUserPendingException', 500, { kind: 'not_started', retryAfterMs: 15_000 }],
  ['CodeArtifactUserFailedException', 409, { kind: 'not_started' }],
  ['ResourceNotFoundException', 404, { kind: 'not_started' }],
  ['AccessDeniedException', 403, { kind: 'not_started' }],
  ['KMSDisabledException', 502, { kind: 'not_started' }],
  ['ServiceException', 500, { kind: 'lost', cause: 'connection' }],
  ['Unheard', 504, { kind: 'lost', cause: 'connection' }],
  ['RequestTimeout', 408, { kind: 'lost', cause: 'connection' }],
])('%s with status %i is %j, and is not sent again', async (name, status, expected) => {
  const { call, requests } = await scriptedLambda((response) =>
    response.writeHead(status, { 'X-Amzn-ErrorType': name, 'Retry-After': '7' }).end('{"message":"why"}'),
  );
  expect(await call()).toEqual({ ...expected, message: expect.any(String) });
  expect(requests).toHaveLength(1);
});

test('a connection that breaks after the event was sent is lost, and a refused one is not started', async () => {
  const { call, requests, server } = await scriptedLambda((response) => response.destroy());
  expect(await call()).toMatchObject({ kind: 'lost', cause: 'connection' });
  expect(requests).toHaveLength(1);
  await once(server.close(), 'close');
  expect(await call()).toMatchObject({ kind: 'not_started', message: expect.stringContaining('ECONNREFUSED') });
});

test.each([
  ['silence', () => {}],
  ['half a reply', (response: ServerResponse) => response.write('{"code"')],
])('%s ends as a timeout', async (_, answer) => {
  const { call } = await scriptedLambda(answer);
  expect(await call(sampleEvent({}, 500))).toMatchObject({ kind: 'lost', cause: 'timeout' });
});

test('a call that is late, too large or without credentials is never sent', async () => {
  const ready = await scriptedLambda(() => {});
  const failing = await scriptedLambda(() => {}, { credentials: () => Promise.reject(new Error('no credentials')) });
  const hanging = await scriptedLambda(() => {}, { credentials: () => new Promise(() => {}) });
  const outcomes = [
    await ready.call(sampleEvent({}, -1)),
    await ready.call(sampleEvent({ text: 'x'.repeat(6 * 1024 * 1024) })),
    await failing.call(),
    await hanging.call(sampleEvent({}, 50)),
  ];
  expect(outcomes.map(({ kind }) => kind)).toEqual(Array(4).fill('not_started'));
  expect([ready, failing, hanging].flatMap(({ requests }) => requests)).toEqual([]);
});
