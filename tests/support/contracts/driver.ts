import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import type { Rest } from '../../../bot/engine/work/advance.ts';

export type Advance = (run: string) => Promise<Rest>;

interface Home {
  wake(run: string, length: number): Promise<void>;
  close?(): Promise<void>;
}

const ENDED: Rest = { next: 'stop', reason: 'ended' };

/** What every driver guarantees to `advance`. */
export function driverContract(open: (advance: Advance) => Promise<Home>): void {
  const scripts = new Map<string, Advance>();
  let home: Home;
  beforeAll(async () => {
    home = await open((run) => (scripts.get(run) as Advance)(run));
  });
  afterAll(() => home.close?.());

  /** A run whose calls of `advance` take these turns, and then end it. */
  function scripted(...turns: (() => Rest | Promise<Rest>)[]) {
    const run = runIdOf(randomUUID());
    const calledAt: number[] = [];
    scripts.set(run, async () => turns[calledAt.push(Date.now()) - 1]?.() ?? ENDED);
    const reaches = (count: number) => vi.waitFor(() => expect(calledAt).toHaveLength(count), { timeout: 30_000 });
    return { run, calledAt, reaches };
  }

  test('a run that waits for a person is left alone until it is woken again', async () => {
    const { run, calledAt, reaches } = scripted(() => ({ next: 'stop', reason: 'waiting' }));
    await home.wake(run, 1);
    await reaches(1);
    await sleep(300);
    expect(calledAt).toHaveLength(1);
    await home.wake(run, 5);
    await reaches(2);
  });

  test('a sleeping run is advanced again, and never before its time', async () => {
    let wakeAt = 0;
    const { run, calledAt, reaches } = scripted(() => {
      wakeAt = Date.now() + 1_200;
      return { next: 'sleep', wakeAt };
    });
    await home.wake(run, 1);
    await reaches(2);
    expect(calledAt[1]).toBeGreaterThanOrEqual(wakeAt);
  });

  test('a wake reaches a run that sleeps for a day', async () => {
    const { run, reaches } = scripted(() => ({ next: 'sleep', wakeAt: Date.now() + 86_400_000, sleptAtLength: 3 }));
    await home.wake(run, 1);
    await reaches(1);
    await home.wake(run, 4);
    await reaches(2);
  });

  test('a wake that comes while the run is being advanced is not lost', async () => {
    const { run, reaches } = scripted(async () => {
      await home.wake(run, 2);
      return { next: 'stop', reason: 'waiting' };
    });
    await home.wake(run, 1);
    await reaches(2);
  });

  test('an advance that fails is tried again with no further wake', async () => {
    const { run, reaches } = scripted(() => Promise.reject(new Error('The store is down.')));
    await home.wake(run, 1);
    await reaches(2);
  });
}
