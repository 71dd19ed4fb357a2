import { afterAll, onTestFinished } from 'vitest';
import { startTestBot, type TestBotOptions } from '../../bot/workbench/testing/index.ts';
import { type ProbeFolderOptions, probeFolder } from './probes.ts';

type Options = ProbeFolderOptions & TestBotOptions;

async function start(options: Options, atEnd: (close: () => Promise<void>) => void) {
  const folder = probeFolder(options);
  const bot = await startTestBot({ ...options, dir: folder.dir, env: { ...folder.env, ...options.env } });
  atEnd(() => bot.close().finally(folder.remove));
  return Object.assign(bot, { folder, calls: folder.calls, ledger: folder.ledger });
}

/** A running bot with the probe skills, for one test. */
export const probeBot = (options: Options = {}) => start(options, onTestFinished);

/** The same, shared by the tests of a file. Await it at the top level. */
export const sharedProbeBot = (options: Options = {}) => start(options, afterAll);
