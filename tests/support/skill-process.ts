import { spawn } from 'node:child_process';
import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Skill } from '../../bot/catalog/registry/registry.ts';
import type { CallContext, SkillEvent } from '../../bot/skill-api/protocol.ts';

export function callContext(overrides: Partial<CallContext> = {}): CallContext {
  return {
    run_id: 'run',
    step: 'step',
    attempt: 1,
    idempotency_key: 'key',
    deadline: new Date(Date.now() + 30_000).toISOString(),
    user: { id: 'U1', email: null, groups: [] },
    channel: 'C1',
    timezone: 'UTC',
    ...overrides,
  };
}

/** Starts a skill by its own command, against the least of the Lambda Runtime API. */
export async function startSkillProcess({ source }: Skill, env: Record<string, string> = {}) {
  const bus = new EventEmitter();
  const waiting = on(bus, 'next');
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') return void bus.emit('next', response);
    bus.emit('result', { outcome: request.url?.split('/').pop(), body: await json(request) });
    response.writeHead(202).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [program = '', ...args] = source?.command ?? [];
  const api = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const child = spawn(program, args, {
    cwd: source?.folder,
    env: { PATH: process.env.PATH, AWS_LAMBDA_RUNTIME_API: api, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const exited = once(child, 'close');

  async function exchange(event: Partial<SkillEvent>) {
    const [response] = (await waiting.next()).value;
    const result = once(bus, 'result');
    const context = callContext();
    response.setHeader('lambda-runtime-aws-request-id', 'request');
    response.setHeader('lambda-runtime-deadline-ms', Date.parse(context.deadline));
    response.end(JSON.stringify({ op: 'run', input: {}, context, ...event }));
    return (await result)[0];
  }

  const closeApi = () => server.close().closeAllConnections();
  return {
    invoke: (event: Partial<SkillEvent>) =>
      Promise.race([exchange(event), exited.then(() => Promise.reject(new Error(`The skill exited: ${stderr}`)))]),
    closeApi,
    exited,
    async stop() {
      closeApi();
      child.kill('SIGKILL');
      await exited;
    },
  };
}
