import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { promisify } from 'node:util';
import { onTestFinished, vi } from 'vitest';

const EMULATOR = '/aws-lambda-rie';
const CLOCK_TICK_MS = 10;

async function run(program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args)).stdout.trim();
}

/** Builds a context on a stand-in base. The image and its container are removed when the test ends. */
export async function buildImage(directory: string, base: string) {
  const quietly = ['--quiet', '--pull-never'];
  const image = await run('buildah', 'bud', ...quietly, '--build-arg', `BASE=${base}`, directory).then(lastLine);
  onTestFinished(async () => void (await run('buildah', 'rmi', '--force', image)));
  const container = await run('buildah', 'from', ...quietly, image);
  const { OCIv1 } = JSON.parse(await run('buildah', 'inspect', '--type', 'image', image));
  const usage = await run('buildah', 'run', container, '--', 'du', '-sb', '/var/task');
  return {
    container,
    entrypoint: OCIv1.config.Entrypoint as string[],
    command: OCIv1.config.Cmd as string[],
    addedBytes: Number.parseInt(usage, 10),
  };
}

/** Runs the image's entry point, as the image's user, under the emulator. That starts it on the first call. */
export async function startEmulator(
  { container, entrypoint }: { container: string; entrypoint: string[] },
  env: Record<string, string>,
  folders: string[] = [],
) {
  const [port = 0, apiPort] = await freePorts(2);
  const child = spawn('buildah', [
    ...['run', '--volume', `${process.env.IMAGE_EMULATOR}:${EMULATOR}:ro`],
    ...folders.flatMap((folder) => ['--volume', `${folder}:${folder}`]),
    ...Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
    ...[container, '--', EMULATOR],
    // Without these, the emulator listens on every interface.
    ...['--runtime-interface-emulator-address', `127.0.0.1:${port}`, '--runtime-api-address', `127.0.0.1:${apiPort}`],
    ...entrypoint,
  ]);
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await exited;
  });
  await vi.waitFor(() => reach(port), { timeout: 60_000 }).catch(() => Promise.reject(new Error(log)));

  async function invoke(event: object) {
    const startedAt = performance.now();
    const url = `http://127.0.0.1:${port}/2015-03-31/functions/function/invocations`;
    const body = await (await fetch(url, { method: 'POST', body: JSON.stringify(event) })).text();
    if (!/^\[|"code"/.test(body)) throw new Error(`The function crashed: ${body}\n${log}`);
    return { reply: JSON.parse(body), ms: performance.now() - startedAt, process: await skillProcess(port) };
  }
  return invoke;
}

/** The user of the emulator's child, and the processor time and the most memory that it has used so far. */
async function skillProcess(port: number) {
  const emulator = await run('pgrep', '--full', `^${EMULATOR} .*:${port} `);
  const [pid, uid] = (await run('ps', '--ppid', emulator, '-o', 'pid=,uid=')).split(/\s+/);
  const [userTicks, systemTicks] = (await readFile(`/proc/${pid}/stat`, 'utf8')).split(' ').slice(13, 15);
  const [, peakKb] = /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8')) ?? [];
  const cpuMs = (Number(userTicks) + Number(systemTicks)) * CLOCK_TICK_MS;
  return { uid: Number(uid), cpuMs, peakMb: Number(peakKb) / 1024 };
}

async function reach(port: number) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
}

/** The emulator cannot take port 0 and say which it got. */
async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function lastLine(text: string) {
  return text.slice(text.lastIndexOf('\n') + 1);
}
