import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import type { Skill } from '../../../../bot/catalog/registry/registry.ts';
import type { Invocation } from '../../../../bot/engine/invoke/invoker.ts';
import { type RunnerOptions, startRunner } from '../../../../bot/homes/local/runner/index.ts';
import type { Declaration } from '../../../../bot/skill-api/declaration.ts';
import { sampleEvent, sampleSkill } from '../../../engine/invoke/sample-call.ts';
import { scratchFolder } from '../scratch-folder.ts';

export const FIXTURES = join(import.meta.dirname, 'fixtures');
export const PATIENTLY = { timeout: 30_000, interval: 20 };

export function program(
  declared: Partial<Declaration> = {},
  command = [process.execPath, 'handler.mjs'],
  digest = 'a',
) {
  return sampleSkill('program', declared, { kind: 'process', runtime: 'program', folder: FIXTURES, command, digest });
}

export async function testRunner(options: Partial<RunnerOptions> = {}) {
  const dataDir = scratchFolder();
  const logged: Record<string, string>[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  const runner = await startRunner({ dataDir, settings: {}, log, ...options });
  onTestFinished(() => runner.close());
  const call = (skill: Skill, input = {}, timeLimitMs?: number) =>
    runner.invoke(skill, sampleEvent(input, timeLimitMs));

  /** A call that stays in its handler until it is released. */
  function hold(skill: Skill, input = {}, timeLimitMs?: number) {
    const [announce, until] = [join(dataDir, randomUUID()), join(dataDir, randomUUID())];
    const outcome = call(skill, { ...input, announce, until }, timeLimitMs);
    return { outcome, pids: () => pidsIn(announce), release: () => writeFileSync(until, '') };
  }
  return { runner, logged, call, hold };
}

export function pidsIn(file: string): Promise<number[]> {
  return vi.waitFor(() => JSON.parse(readFileSync(file, 'utf8')), PATIENTLY);
}

export function dataOf(outcome: Invocation) {
  if (outcome.kind !== 'replied') throw new Error(outcome.message);
  return outcome.reply.data as { pid: number; cwd: string } & Record<'env' | 'headers', Record<string, string>>;
}

export function expectEnded(pids: number[]) {
  return vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), PATIENTLY);
}

function isRunning(pid: number): boolean {
  try {
    // In a container with no init, an orphan stays a zombie.
    if (existsSync('/proc/self')) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
