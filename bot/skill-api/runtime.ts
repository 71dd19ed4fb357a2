import { Agent, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { messageOf } from '../errors.ts';
import { removeOldScratch } from './call.ts';
import type { SkillDefinition } from './define-skill.ts';
import { dispatch } from './dispatch.ts';
import { PING, type SkillEvent } from './protocol.ts';
import { hideInOutput, withoutFetchedSecrets } from './secrets.ts';

/** Whoever runs the skill kills it at the deadline. If that did not happen, it is gone, and the skill ends itself. */
const ORPHAN_GRACE_MS = 5_000;

/**
 * The wait for the next event has no end, and `fetch` would put a time limit on it. On Lambda each request has its own
 * connection, since one that sat idle through a long call may be closed just as the reply is sent. One machine closes
 * none, and checks who owns each new one, which takes longer than a call.
 */
const agent = new Agent({ keepAlive: !process.env.AWS_LAMBDA_INITIALIZATION_TYPE });

/** The whole life of a skill's process, on one machine and in an image: a client of the Lambda Runtime API. */
export async function serveSkill(skill: SkillDefinition): Promise<never> {
  const api = process.env.AWS_LAMBDA_RUNTIME_API;
  if (!api) {
    console.error('AWS_LAMBDA_RUNTIME_API is not set. To try a skill, use `skillhand skill run`.');
    process.exit(2);
  }
  for (const stream of [process.stdout, process.stderr]) hideSecretsIn(stream);
  // Lambda sets this. It keeps /tmp when it kills a call, and gives it to the next process.
  if (process.env.AWS_LAMBDA_INITIALIZATION_TYPE) await removeOldScratch().catch(console.error);
  const invocations = `http://${api}/2018-06-01/runtime/invocation`;
  try {
    while (true) await serveNext(skill, invocations);
  } catch (error) {
    console.error(`Stopping, since the Lambda Runtime API is gone: ${messageOf(error)}`);
    process.exit(0);
  }
}

/** On AWS, all that a skill prints goes straight to its log group. */
function hideSecretsIn(stream: NodeJS.WriteStream): void {
  stream.write = new Proxy(stream.write, {
    apply: (write, _, [chunk, ...rest]) =>
      Reflect.apply(write, stream, [withoutFetchedSecrets(textOf(chunk)), ...rest]),
  });
}

function textOf(chunk: string | Uint8Array): string {
  return typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
}

async function serveNext(skill: SkillDefinition, invocations: string): Promise<void> {
  const { status, headers, body } = await exchange(`${invocations}/next`);
  if (status !== 200) throw new Error(`it answered ${status}`);
  const invocation = `${invocations}/${headers['lambda-runtime-aws-request-id']}`;
  const leftMs = Number(headers['lambda-runtime-deadline-ms']) - Date.now();
  const watchdog = Number.isNaN(leftMs) ? undefined : setTimeout(() => process.exit(1), leftMs + ORPHAN_GRACE_MS);
  const [outcome, payload] = await handle(skill, body);
  clearTimeout(watchdog);
  await exchange(`${invocation}/${outcome}`, payload);
}

async function handle(skill: SkillDefinition, body: string): Promise<['response' | 'error', string]> {
  try {
    const event: SkillEvent | typeof PING = JSON.parse(body);
    if (event.op === PING.op) {
      // Node loads `fetch`, which carries every file, on its first use. This one goes nowhere.
      await Promise.all([skill.warm?.(), fetch('data:,')]);
      return ['response', '{}'];
    }
    hideInOutput(event.context?.connection?.access_token);
    const reply = await dispatch(skill, event, process.env);
    return [
      'response',
      JSON.stringify(reply, (_, value) => (typeof value === 'string' ? withoutFetchedSecrets(value) : value)),
    ];
  } catch (error) {
    console.error(error instanceof Error ? error.stack : error);
    const errorType = error instanceof Error ? error.name : 'Error';
    return ['error', JSON.stringify({ errorType, errorMessage: withoutFetchedSecrets(messageOf(error)) })];
  }
}

async function exchange(
  url: string,
  payload?: string,
): Promise<{ status?: number; headers: IncomingHttpHeaders; body: string }> {
  const method = payload === undefined ? 'GET' : 'POST';
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { agent, method }, resolve).on('error', reject).end(payload);
  });
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
