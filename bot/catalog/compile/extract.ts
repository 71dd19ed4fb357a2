import { fork } from 'node:child_process';
import { join } from 'node:path';
import type { Description } from './describe-process.ts';

/**
 * Reads the declaration of each build, in a process with an empty environment, so that the bot runs no skill code.
 * Builds share a process until one of them ends or stalls it.
 */
export async function extract(builds: string[], timeoutMs: number): Promise<Description[]> {
  const descriptions: Description[] = [];
  while (descriptions.length < builds.length) {
    const { described, ending } = await describeInChild(builds.slice(descriptions.length), timeoutMs);
    // An earlier skill may have left a timer that did the harm, so only the first in a process takes the blame.
    if (described.length > 0) descriptions.push(...described);
    else descriptions.push({ fault: { message: `${ending} while loading. Move top-level work into run().` } });
  }
  return descriptions;
}

function describeInChild(builds: string[], timeoutMs: number): Promise<{ described: Description[]; ending: string }> {
  const [first = ''] = builds;
  const modules = builds.map((build) => join(build, 'definition.mjs'));
  const child = fork(join(first, 'describe.mjs'), modules, {
    cwd: first,
    env: {},
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const described: Description[] = [];
  let stall: string | undefined;
  const timer = setTimeout(() => {
    stall = `took over ${timeoutMs / 1000} s`;
    child.kill('SIGKILL');
  }, timeoutMs);
  child.on('message', (description: Description) => {
    described.push(description);
    timer.refresh();
  });
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => {
      clearTimeout(timer);
      resolve({ described, ending: stall ?? `ended its process (${signal ?? `exit code ${code}`})` });
    });
  });
}
