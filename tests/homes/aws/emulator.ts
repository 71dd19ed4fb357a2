import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, createServer as createTcpServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { vi } from 'vitest';

export const ACCOUNT = '000000000000';
export const REGION = 'us-east-1';

export type Emulator = Awaited<ReturnType<typeof startEmulator>>;

/** MiniStack on a loopback port. `.ci/aws` installs it. With `enforcesIam`, each function has only its role's rights. */
export async function startEmulator({ enforcesIam }: { enforcesIam: boolean }) {
  const home = mkdtempSync(join(tmpdir(), 'skillhand-emulator-'));
  const probe = await serveFunctions(async () => undefined);
  await probe.close();
  const port = Number(new URL(probe.url).port);
  const [cert, key] = [join(home, 'cert.pem'), join(home, 'key.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=emulator -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  const tunnel = await openTunnel(port, readFileSync(cert));
  const { url } = tunnel;
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    AWS_ENDPOINT_URL: url,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
  };
  const log = openSync(process.env.EMULATOR_LOG ?? join(home, 'log'), 'a');
  // MiniStack's own command would also take port 443, so its server is started directly.
  const serving = ['--bind', `127.0.0.1:${port}`, '--certfile', cert, '--keyfile', key, '--keep-alive', '300'];
  const child = spawn('hypercorn', ['ministack.app:app', '--workers', '0', ...serving], {
    detached: true,
    stdio: ['ignore', log, log],
    env: {
      ...env,
      TMPDIR: home,
      BIND_HOST: '127.0.0.1',
      GATEWAY_PORT: String(port),
      AUTH: String(enforcesIam),
      LAMBDA_EXECUTOR: 'local',
      // As in a new account.
      LAMBDA_ACCOUNT_CONCURRENCY: '10',
      // It would otherwise open two more ports, and tidy up containers on this machine's Docker.
      SFTP_ENABLED: '0',
      IOT_MTLS_ENABLED: '0',
      DOCKER_HOST: `unix://${join(home, 'no-docker')}`,
    },
  });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  async function close() {
    // Its functions are processes in its group.
    if (child.exitCode === null) process.kill(-(child.pid as number), 'SIGKILL');
    await exited;
    tunnel.close();
    rmSync(home, { recursive: true, force: true });
  }
  const ping = () => fetch(`${url}/_ministack/health`, { signal: AbortSignal.timeout(3_000) });
  await vi.waitFor(ping, { timeout: 90_000, interval: 200 }).catch(async (error) => {
    await close();
    throw error;
  });
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  return { url, home, env, clientOptions: { endpoint: url, region: REGION, credentials }, close };
}

/** The buckets refuse plain HTTP, and Node 20 cannot be given a certificate once it runs. So this speaks TLS for all. */
async function openTunnel(port: number, ca: Buffer) {
  const server = createTcpServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port, ca }).setNoDelay();
    client.on('error', () => upstream.destroy());
    upstream.on('error', () => client.resetAndDestroy());
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}

/** The emulator forwards a function's invocations here if the function has these `variables`. */
export async function serveFunctions(handle: (name: string, event: never) => Promise<unknown>) {
  const server = createServer(async (request, response) => {
    try {
      const reply = await handle(
        String(request.headers['x-amzn-lambda-function-name']),
        (await json(request)) as never,
      );
      response.end(JSON.stringify(reply ?? null));
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    variables: { MINISTACK_LAMBDA_PROXY_URL: url },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
