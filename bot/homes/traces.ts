/**
 * Sends each run that ends to an OpenTelemetry collector, in OTLP's JSON over HTTP. The SDK is made for spans that
 * live in one process. These come whole from the journal, which leaves one POST to do.
 */
import { unescape as percentDecoded } from 'node:querystring';
import { z } from 'zod';
import { parseJson } from '../catalog/arguments/coerce.ts';
import type { Engine } from '../engine/engine.ts';
import { type Span, spansOf } from '../engine/report/spans.ts';
import { messageOf, UsageError } from '../errors.ts';
import { sha256 } from '../store/files/run-files.ts';
import { emptyHead } from '../store/journal/chain.ts';

const TIMEOUT_MS = 3_000;
const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

const replySchema = z.object({ partialSuccess: z.object({ rejectedSpans: z.coerce.number() }) });

/** Undefined without an endpoint, and then tracing costs nothing. A collector that fails costs only its traces. */
export function tracerFromEnv(env: Record<string, string | undefined>): Engine['trace'] {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: base, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: own } = env;
  const url = own || (base && `${base.replace(/\/+$/, '')}/v1/traces`);
  if (!url) return undefined;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    const name = own ? 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT' : 'OTEL_EXPORTER_OTLP_ENDPOINT';
    throw new UsageError(`${name} is not a URL. Set it to a collector's HTTP address, such as http://localhost:4318.`);
  }
  const given = env.OTEL_EXPORTER_OTLP_TRACES_HEADERS || env.OTEL_EXPORTER_OTLP_HEADERS;
  const headers = { ...pairsIn(given), 'content-type': 'application/json' };
  const named = pairsIn(env.OTEL_RESOURCE_ATTRIBUTES);
  const service = env.OTEL_SERVICE_NAME || named['service.name'] || 'skillhand';
  const resource = { attributes: attributesOf({ ...named, 'service.name': service }) };

  return async ({ journal, log }, run) => {
    try {
      const spans = onWire(run.id, spansOf(run, await journal.read(emptyHead(run.id))));
      const body = JSON.stringify({
        resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'skillhand' }, spans }] }],
      });
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'error' });
      // A collector that drops some of the spans still answers 200.
      const rejected = replySchema.safeParse(parseJson(await response.text())).data?.partialSuccess.rejectedSpans;
      if (!response.ok || rejected)
        log.warn({ run: run.id, status: response.status, rejected }, 'The collector refused a trace');
    } catch (error) {
      // The error of a malformed header quotes it, and it may be a key.
      const reason = messageOf((error as Error).cause ?? (error as Error).name);
      log.warn({ run: run.id, reason }, 'A trace was not sent');
    }
  };
}

function onWire(run: string, spans: [Span, ...Span[]]): object[] {
  const [root] = spans;
  const idOf = ({ key }: Span): string => sha256(`${run} ${key}`).slice(0, 16);
  const nanoseconds = (ms: number): string => `${Math.round(ms)}000000`;
  return spans.map((span) => ({
    traceId: sha256(run).slice(0, 32),
    spanId: idOf(span),
    parentSpanId: span === root ? undefined : idOf(root),
    name: span.name,
    kind: span.isClient ? KIND.client : KIND.internal,
    startTimeUnixNano: nanoseconds(span.startMs),
    endTimeUnixNano: nanoseconds(span.endMs),
    attributes: attributesOf({ ...span.attributes, 'error.type': span.error }),
    status: span.error && { code: STATUS_ERROR },
  }));
}

function attributesOf(attributes: Span['attributes']): object[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined
      ? []
      : { key, value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value } },
  );
}

/** `a=1,b=two%20words` */
function pairsIn(text = ''): Record<string, string> {
  const pairs = [...text.matchAll(/([^,=]+)=([^,]*)/g)];
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name.trim(), percentDecoded(value.trim())]));
}
