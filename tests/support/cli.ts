import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

type Env = Record<string, string | undefined>;

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** What Node is given to start the executable. `bundledCli` changes it for the tests of one file. */
export const executable = { entry: ['--import', 'tsx', 'bin/skillhand.ts'] };

/** Starts the real executable. It inherits only PATH and HOME, so no test meets the machine's own settings. */
export function spawnCli(args: string[], env: Env = {}, entry = executable.entry) {
  const { PATH, HOME } = process.env;
  return spawn(process.execPath, [...entry, ...args], {
    cwd: root,
    env: { PATH, HOME, SKILLHAND_EMBEDDINGS: 'off', ...env },
  });
}

export async function cli(args: string[], env: Env = {}) {
  const child = spawnCli(args, env);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** Starts `serve` or `dev`, and waits for the address that it prints. */
export async function startServer(command: 'serve' | 'dev', env: Env, entry?: string[]) {
  const child = spawnCli([command], { PORT: '0', ...env }, entry);
  let output = '';
  const url = await new Promise<string>((found, fail) => {
    const read = (chunk: Buffer) => {
      output = (output + chunk).slice(-1_000_000);
      const address = /(?:"url":"|is at )(http:\/\/[\d.:]+)/.exec(output)?.[1];
      if (address) found(address);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    child.on('close', () => fail(new Error(`${command} ended:\n${output}`)));
  });
  return { url, pid: child.pid, output: () => output, stop: (signal?: NodeJS.Signals) => stop(child, signal) };
}

async function stop(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}
