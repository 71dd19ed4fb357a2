import { pino } from 'pino';
import { describe } from 'vitest';
import { LocalDriver } from '../../../bot/homes/local/driver.ts';
import { LocalScheduler } from '../../../bot/homes/local/scheduler.ts';
import { driverContract } from '../../support/contracts/driver.ts';
import { schedulerContract } from '../../support/contracts/scheduler.ts';

describe('the driver on one machine', () =>
  driverContract(async (advance) => {
    const driver = new LocalDriver(advance, pino({ level: 'silent' }));
    return { wake: async (run) => driver.wake(run), close: () => driver.stop() };
  }));

describe('the scheduler on one machine', () =>
  schedulerContract(async (core) => {
    const scheduler = new LocalScheduler();
    await scheduler.start(core);
    return { scheduler, followsCoreClock: true, close: async () => scheduler.stop() };
  }));
