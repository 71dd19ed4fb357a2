import { AwsLambdaReceiver, verifySlackRequest } from '@slack/bolt';
import { UsageError } from '../../errors.ts';
import { CLIENT_DOCUMENT_PATHS, frontDoor } from '../../operations/front-door.ts';
import { createSlackApp } from '../../slack/app.ts';
import { boltLogger } from '../../slack/bolt-logger.ts';
import { clientDocumentPage, connectPage } from '../../slack/connect-page.ts';
import type { Stage } from './stage.ts';

/** What an HTTP API sends, in payload format 2.0. Header names are in lower case. */
export interface HttpRequest {
  rawPath: string;
  rawQueryString?: string;
  requestContext?: { domainName?: string; http?: { method?: string } };
  headers?: Record<string, string | undefined>;
  body?: string;
  isBase64Encoded?: boolean;
}

export interface HttpResponse {
  statusCode: number;
  headers?: Record<string, string | number | boolean>;
  body: string;
}

type BoltEvent = Parameters<ReturnType<AwsLambdaReceiver['toHandler']>>[0];

/** Verifies, stores, wakes and answers. What it throws becomes a 500, which Slack and most senders try again. */
export async function answerRequest(stage: Stage, request: HttpRequest): Promise<HttpResponse> {
  const { rawPath: path, headers = {} } = request;
  const body = Buffer.from(request.body ?? '', request.isBase64Encoded ? 'base64' : 'utf8');
  try {
    if (path === '/slack/events') return await answerSlack(stage, request, body.toString());
    if (path.startsWith('/hooks/')) return await answerWebhook(stage, path.slice('/hooks/'.length), headers, body);
    if (path === '/mcp') return await answerAgent(stage, request, body);
    if (path.startsWith('/connect/') || CLIENT_DOCUMENT_PATHS.includes(path)) {
      const door = frontDoor(await stage.core(await stage.workspace()));
      if (!path.startsWith('/connect/')) return clientDocumentPage(door, path, originOf(stage, request));
      return await connectPage(door, path.slice('/connect/'.length), new URLSearchParams(request.rawQueryString));
    }
    return path === '/health' ? json(200, '{"ok":true}') : { statusCode: 404, body: '' };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    stage.log.error(error.message);
    return json(503, JSON.stringify({ error: error.message }));
  }
}

function originOf({ release }: Stage, { requestContext }: HttpRequest): string {
  return release.env.SKILLHAND_PUBLIC_URL?.replace(/\/+$/, '') ?? `https://${requestContext?.domainName}`;
}

async function answerSlack(stage: Stage, request: HttpRequest, body: string): Promise<HttpResponse> {
  const { headers = {} } = request;
  // A cold start counts against Slack's three seconds, so the secrets are fetched together.
  const [signingSecret, workspace] = await Promise.all([
    stage.secrets.requireSigning('SLACK_SIGNING_SECRET'),
    stage.workspace(),
    stage.parts(),
  ]);
  // Bolt's receiver parses a body before it checks the signature, and throws on one that is empty or not JSON.
  if (!isSigned(signingSecret, headers, body)) return { statusCode: 401, body: '' };
  if (!workspace) throw stage.secrets.unfilled('SLACK_BOT_TOKEN');

  const receiver = new AwsLambdaReceiver({ signingSecret, logger: boltLogger(stage.log) });
  const origin = originOf(stage, request);
  createSlackApp({ door: frontDoor(await stage.core(workspace)), workspace, origin, isOneOfMany: true }, receiver);
  // It would also decode base64 as ASCII, so it is given text.
  const event = { rawPath: '/slack/events', headers, body, isBase64Encoded: false } as BoltEvent;
  return receiver.toHandler()(event, {});
}

function isSigned(signingSecret: string, headers: HttpRequest['headers'] = {}, body: string): boolean {
  const signed = {
    'x-slack-signature': headers['x-slack-signature'] ?? '',
    'x-slack-request-timestamp': Number(headers['x-slack-request-timestamp']),
  };
  try {
    verifySlackRequest({ signingSecret, body, headers: signed });
    return true;
  } catch {
    return false;
  }
}

async function answerWebhook(
  stage: Stage,
  name: string,
  headers: HttpRequest['headers'] = {},
  body: Buffer,
): Promise<HttpResponse> {
  const { handleWebhook } = await import('../../operations/triggers/webhook.ts');
  const core = await stage.core(await stage.workspace());
  const reply = await handleWebhook(core, { name, headers, body }, (secret) => stage.secrets.requireSigning(secret));
  return json(reply.status, reply.body);
}

/** An HTTP API cannot stream, so a call's progress arrives with its result. */
async function answerAgent(
  stage: Stage,
  { headers = {}, requestContext }: HttpRequest,
  body: Buffer,
): Promise<HttpResponse> {
  const [{ answerMcp }, workspace] = await Promise.all([import('../../mcp/endpoint.ts'), stage.workspace()]);
  if (!workspace) throw stage.secrets.unfilled('SLACK_BOT_TOKEN');
  const method = requestContext?.http?.method ?? 'POST';
  const response = await answerMcp(
    { door: frontDoor(await stage.core(workspace)), workspace },
    new Request('https://ingress.invalid/mcp', {
      method,
      // Nothing is ever announced, and a stream that waited for it would hold this function to its time limit.
      signal: headers['mcp-method'] === 'subscriptions/listen' ? AbortSignal.timeout(500) : undefined,
      headers: headers as Record<string, string>,
      body: method === 'POST' ? new Uint8Array(body) : undefined,
    }),
  );
  return { statusCode: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
}

function json(statusCode: number, body: string): HttpResponse {
  return { statusCode, headers: { 'content-type': 'application/json' }, body };
}
