import type { Input } from '../../catalog/registry/json-schema.ts';
import { languageOfLocale } from '../../language/choose.ts';
import { type Language, type Words, word } from '../../language/line.ts';
import type { Core } from '../core.ts';
import { CLI_CHANNEL, isSlackUser } from '../people/directory.ts';
import { SKILLHAND_ITSELF } from '../rights/rights.ts';
import { openRun } from './open-run.ts';
import { runIdOf } from './request.ts';

/**
 * What the bot does unasked is a run too, so it passes the gate, is audited, and survives a crash. It happens once
 * for each `cause`, and its answer goes to `reader` in a direct message.
 */
export async function openOwnRun(
  core: Core,
  cause: string[],
  reader: string,
  skill: string,
  input: Input,
): Promise<void> {
  await openRun(core, runIdOf(SKILLHAND_ITSELF, ...cause), {
    via: 'bot',
    user: SKILLHAND_ITSELF,
    channel: isSlackUser(reader) ? reader : CLI_CHANNEL,
    ask: { kind: 'skill', skill, input },
    attachments: [],
    confirmed: {},
    language: await languageOf(core, reader),
  });
}

/** A direct message from the bot itself, once for each `cause`. */
export async function notify(core: Core, cause: string[], reader: string, words: Words): Promise<void> {
  await openOwnRun(core, cause, reader, 'admin.notice', { text: word(words, await languageOf(core, reader)) });
}

/** A directory that cannot be reached must not hold up a rollback. */
async function languageOf({ directory }: Core, reader: string): Promise<Language> {
  return languageOfLocale((await directory.person(reader).catch(() => undefined))?.locale);
}
