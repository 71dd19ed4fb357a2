import { openRun } from '../../bot/engine/record/open-run.ts';
import { type Ask, newRunId } from '../../bot/engine/record/request.ts';
import type { EngineParts } from '../../bot/homes/assemble-engine.ts';
import type { TestBot } from '../../bot/workbench/testing/index.ts';

/** Gives a slash command that starts a run, and waits for its answer. */
export const command = async (bot: TestBot, line: string, user = 'member', channel = 'general') =>
  bot.finished(await bot.command(line, { user, channel }));

export const admin = (bot: TestBot, words: string) => command(bot, `/skill ${words}`, 'admin');

/** Opens a run that posts nothing, for tests that need many. */
export async function open(bot: TestBot, ask: Ask, user = 'operator') {
  const id = newRunId();
  await openRun(bot.local.engine, id, { via: 'cli', user, channel: 'cli', ask, attachments: [], confirmed: {} });
  return id;
}

export const openCall = (bot: TestBot, skill: string, input = {}, user?: string) =>
  open(bot, { kind: 'skill', skill, input }, user);

export async function until<Value>(look: () => Value | Promise<Value>) {
  for (const end = Date.now() + 20_000; Date.now() < end; await new Promise((done) => setTimeout(done, 15))) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}

export const ended = (bot: TestBot, run: string) =>
  until(async () => {
    await bot.local.driver.idle();
    const view = await bot.view(run);
    return view?.ended_at ? view : undefined;
  });

/** Runs one skill to its end, and returns its step. */
export async function call(bot: TestBot, skill: string, input = {}) {
  const view = await ended(bot, await openCall(bot, skill, input));
  return { ...Object.values(view.steps)[0], run: view.id, reply: view.reply };
}

/** A clock that a test can move on, and the parts that the bot was built from, which make a second worker. */
export function rig(change: (parts: EngineParts) => Partial<EngineParts> = () => ({})) {
  const rigged = {
    aheadMs: 0,
    parts: undefined as unknown as EngineParts,
    adapt(parts: EngineParts) {
      rigged.parts = { ...parts, now: () => Date.now() + rigged.aheadMs, ...change(parts) };
      return rigged.parts;
    },
  };
  return rigged;
}

export const gateCall = (skill: string, input = {}, user = 'operator') => ({
  run: newRunId(),
  step: 'step',
  op: 'run' as const,
  attempt: 1,
  idempotencyKey: newRunId(),
  user,
  channel: 'cli',
  skill,
  input,
  provenance: { modelWritten: [], requesterText: '', confirmed: true, consents: [] },
});
