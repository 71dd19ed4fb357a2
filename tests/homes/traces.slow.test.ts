import { expect, test } from 'vitest';
import { tracerFromEnv } from '../../bot/homes/traces.ts';
import { probeBot } from '../support/bot.ts';
import { serve } from '../support/loopback-server.ts';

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

test('without an endpoint there is no tracer, and a wrong one is refused', () => {
  expect(tracerFromEnv({})).toBeUndefined();
  expect(() => tracerFromEnv({ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4317' })).toThrow('is not a URL');
});
