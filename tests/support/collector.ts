import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { serve } from './loopback-server.ts';

const PATIENTLY = { timeout: 30_000, interval: 100 };
/** Where `.ci/run` puts it. */
const INSTALLED = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'skillhand-otel-tui/bin');

/** A viewer needs a terminal. It hangs up when this ends. */
const IN_TERMINAL = 'import pty, sys; pty.spawn(sys.argv[1:])';

/** `otel-tui` is a build of the OpenTelemetry Collector whose exporter draws what was received. */
export async function startCollector() {
  const free = await Promise.all([serve(() => {}), serve(() => {})]);
  await Promise.all(free.map((it) => it.close()));
  const [{ url, port }, grpc] = free;
  const options = ['--host', '127.0.0.1', '--http', port, '--grpc', grpc.port, '--disable-internal-metrics'];
  const child = spawn('python3', ['-c', IN_TERMINAL, 'otel-tui', ...options.map(String)], {
    env: { PATH: `${process.env.PATH}:${INSTALLED}`, TERM: 'xterm', LANG: 'C.UTF-8', COLUMNS: '240', LINES: '60' },
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.stdin.write('\x03');
    await closed;
  });
  let drawn = '';
  child.stdin.on('error', () => {});
  child.stdout.on('data', (chunk) => (drawn += chunk));
  await vi.waitFor(
    () => fetch(url).catch(() => Promise.reject(new Error(`otel-tui did not start: ${drawn}`))),
    PATIENTLY,
  );

  // It moves the cursor in place of drawing a space.
  const squeezed = (text: string) => stripVTControlCharacters(text).replace(/\s/g, '');
  return {
    url,
    press: (keys: string) => child.stdin.write(keys),
    shows: (text: string) => vi.waitFor(() => expect(squeezed(drawn)).toContain(squeezed(text)), PATIENTLY),
  };
}
