import { faultOfTemplate } from '../../catalog/templates/catalog.ts';
import type { Core } from '../../engine/core.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { runIdOf } from '../../engine/record/request.ts';
import { parseExactly } from '../../exact-json.ts';
import { isRecord } from '../../is-record.ts';
import { isWanted, type Occurrence, serviceRequest } from './service-run.ts';
import { SIGNATURE_CHECKS } from './signature.ts';

export const MAX_WEBHOOK_BYTES = 1_048_576;

interface WebhookRequest {
  /** The NAME in `/hooks/NAME`. */
  name: string;
  /** Their names may be in any case. */
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

export interface WebhookReply {
  status: number;
  /** JSON text. */
  body: string;
}

/** Answers 202 only once the run is stored. Throws if it could not be, which the home must answer with a 5xx. */
export async function handleWebhook(
  core: Core,
  { name, headers, body }: WebhookRequest,
  secretOf: (name: string) => Promise<string | undefined>,
): Promise<WebhookReply> {
  const { webhooks } = core.config();
  const trigger = Object.hasOwn(webhooks, name) ? webhooks[name] : undefined;
  if (!trigger) return reply(404, { error: 'There is no such webhook.' });
  if (body.length > MAX_WEBHOOK_BYTES) return reply(413, { error: `The body is over ${MAX_WEBHOOK_BYTES} bytes.` });

  const secret = await secretOf(trigger.secret);
  if (!secret?.trim()) {
    core.log.warn({ webhook: name }, `A webhook was refused, as its secret ${trigger.secret} is not set`);
    return reply(503, { error: 'This webhook is off, as its secret is not set.' });
  }
  const header = (wanted: string): string =>
    String(Object.entries(headers).find(([key]) => key.toLowerCase() === wanted)?.[1] ?? '');
  const verdict = SIGNATURE_CHECKS[trigger.signature](secret, header, body, core.now());
  if ('refusal' in verdict) return reply(401, { error: verdict.refusal });

  const json = parseObject(body);
  if (!json) return reply(400, { error: 'The body must be a JSON object.' });
  if (header('x-github-event') === 'ping') return reply(200, { ignored: 'A ping starts nothing.' });
  return start(core, { runId: runIdOf('webhook', name, verdict.delivery), name, trigger, payload: { body: json } });
}

async function start(core: Core, occurrence: Occurrence): Promise<WebhookReply> {
  const { runId, name, trigger } = occurrence;
  if (!isWanted(occurrence)) return reply(200, { ignored: "The webhook's condition does not hold." });
  const fault = faultOfTemplate(core.catalog(), trigger.template);
  if (fault) {
    core.log.warn({ webhook: name }, `A webhook was refused: ${fault}`);
    return reply(503, { error: fault });
  }
  const { request, errors } = await serviceRequest(core, occurrence);
  const fields = Object.keys(errors);
  if (fields.length > 0) return reply(400, { error: Object.values(errors).join(' '), fields });
  await openRun(core, runId, { ...request, via: 'webhook' });
  return reply(202, { run: runId });
}

function parseObject(body: Buffer): object | undefined {
  try {
    const value = parseExactly(new TextDecoder().decode(body));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function reply(status: number, body: object): WebhookReply {
  return { status, body: JSON.stringify(body) };
}
