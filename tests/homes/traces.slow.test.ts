import { pino } from 'pino';
import { expect, test } from 'vitest';
import { tracerFromEnv } from '../../bot/homes/traces.ts';
import { probeBot } from '../support/bot.ts';
import { startCollector } from '../support/collector.ts';
import { serve } from '../support/loopback-server.ts';

async function tracedBot(env: Record<string, string>, model?) {
  const warnings: object[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line)) });
  return { bot: await probeBot({ env, model, log }), warnings };
}

test("a run is one trace, with a span for each round and call and none of anyone's words, even if the collector fails", async () => {
  const collector = await serve((_, response) => response.writeHead(collector.received.length === 1 ? 200 : 500).end());
  const bot = await probeBot({
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/`, OTEL_EXPORTER_OTLP_HEADERS: 'x-key=a%20b=' },
    model: [{ calls: [{ skill: 'probe.read', input: { note: 'walrus' } }] }, { text: 'The walrus is read.' }],
  });
  const { run } = await bot.ask('read about the walrus');
  await bot.finished(run);
  await bot.local.driver.idle();

  expect(collector.received).toMatchObject([{ path: '/v1/traces', headers: { 'x-key': 'a b=' } }]);
  const [{ body }] = collector.received;
  expect(body).not.toMatch(/walrus|U0MEMBER|C0GENERAL/);
  const [root, ...children] = JSON.parse(body).resourceSpans[0].scopeSpans[0].spans;
  expect([root, ...children].map(({ name }) => name)).toEqual([
    'invoke_agent skillhand',
    'chat scripted',
    'execute_tool probe.read',
    'chat scripted',
  ]);
  expect(root.attributes).toContainEqual({ key: 'skillhand.run.id', value: { stringValue: run } });
  expect(children[0].attributes).toContainEqual({
    key: 'gen_ai.usage.input_tokens',
    value: { intValue: expect.stringMatching(/^[1-9]/) },
  });
  for (const span of children) {
    expect(span).toMatchObject({ traceId: root.traceId, parentSpanId: root.spanId });
    expect(span.startTimeUnixNano <= span.endTimeUnixNano && span.endTimeUnixNano <= root.endTimeUnixNano).toBe(true);
  }

  expect(await bot.run('probe.read', { fault: 404 })).toMatchObject({ status: 'failed' });
  await bot.local.driver.idle();
  const failed = JSON.parse(collector.received[1].body).resourceSpans[0].scopeSpans[0].spans;
  expect(failed.map(({ status }) => status)).toEqual([{ code: 2 }, { code: 2 }]);
});

test('spans that are dropped under a 200 are logged, and the headers for traces take the place of the general ones', async () => {
  const collector = await serve((_, response) => response.end('{"partialSuccess":{"rejectedSpans":"2"}}'));
  const headers = { OTEL_EXPORTER_OTLP_HEADERS: 'x-key=all', OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'x-key=own' };
  const { bot, warnings } = await tracedBot({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...headers });
  await bot.run('probe.read');
  await bot.local.driver.idle();
  expect(collector.received).toMatchObject([{ headers: { 'x-key': 'own' } }]);
  expect(warnings).toMatchObject([{ msg: 'The collector refused a trace', rejected: 2 }]);
});

test("the OpenTelemetry Collector's own receiver takes a run's trace, with each of its spans", async () => {
  const collector = await startCollector();
  const model = [{ calls: [{ skill: 'probe.read' }] }, { text: 'It is read.' }];
  const { bot, warnings } = await tracedBot({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }, model);
  await bot.chat('read about the walrus');
  await bot.local.driver.idle();
  expect(warnings).toEqual([]);
  await collector.shows('invoke_agent skillhand');
  collector.press('\r');
  for (const name of ['chat scripted', 'execute_tool probe.read']) await collector.shows(name);

  const body = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [{ traceId: 'too short' }] }] }] });
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
  expect((await fetch(`${collector.url}/v1/traces`, request)).status, 'it does not take just anything').toBe(400);
});

test('without an endpoint there is no tracer, and a wrong one is refused', () => {
  expect(tracerFromEnv({})).toBeUndefined();
  expect(() => tracerFromEnv({ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4317' })).toThrow('is not a URL');
});
