import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import validVersion from 'semver/functions/valid.js';
import { parseDocument } from 'yaml';
import { isRecord } from '../../is-record.ts';
import { startOf } from '../../shorten.ts';
import { decodeText } from '../../skill-api/text.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import type { PlaybookSource } from '../registry/source.ts';
import { MAIN_FILE, mainFileAmong } from './open-playbook.ts';

/** The text travels in the registry, which every function of the bot loads. */
const MAX_BYTES = 1_000_000;
/** Azure refuses a longer one. */
const MAX_DESCRIPTION_LENGTH = 850;
const SCRIPT = /^(scripts|bin)\/|\.(py|sh|bash|zsh|[cm]?[jt]s|rb|pl|ps1|bat)$/;

/** Reads a SKILL.md folder as any agent would. Keys that it does not know are passed over. Throws a `ManifestError`. */
export async function readPlaybook(
  folder: string,
  files: string[],
): Promise<{ declaration: Record<string, unknown>; source: PlaybookSource }> {
  const source = await sourceOf(folder, files);
  const main = source.texts[MAIN_FILE]?.replace(/\r\n?/g, '\n');
  if (main === undefined) throw new Error(`must be text of at most ${MAX_BYTES / 1e6} MB, inside its folder.`);
  const [, head, body = ''] = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s.exec(main) ?? [];
  if (head === undefined) throw new Error('must start with a name and a description, between two lines of ---.');

  const { name, description, when_to_use, metadata, version } = fieldsOf(head);
  if (typeof description !== 'string' || !description.trim()) {
    throw new ManifestError('description', 'is required. Say what the playbook is for, and when to use it.');
  }
  if (!body.trim()) throw new Error('has no instructions under its front matter.');
  const whole = [description, when_to_use]
    .filter((it) => typeof it === 'string')
    .join(' ')
    .trim();
  const title = typeof name === 'string' && name ? name : basename(folder);
  const declaration = {
    version: validVersion(String((isRecord(metadata) && metadata.version) || version)) ?? '1.0.0',
    display_name: `Playbook ${title}`,
    description: startOf(whole, MAX_DESCRIPTION_LENGTH),
    tags: ['playbook'],
    examples: whole.length > MAX_DESCRIPTION_LENGTH ? [whole.slice(MAX_DESCRIPTION_LENGTH)] : [],
    effect: 'none',
    max_files: 0,
    input: {
      type: 'object',
      properties: {
        file: { type: 'string', description: 'A file that the playbook refers to. Leave it out to open the playbook.' },
      },
    },
    output: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  };
  return { declaration, source: { ...source, texts: { ...source.texts, [MAIN_FILE]: body.trim() } } };
}

/** Many a description holds an unquoted colon, which YAML refuses and other agents take, or a #channel, at which it would stop. */
function fieldsOf(given: string): Record<string, unknown> {
  const quote = (text: string, line: RegExp): string =>
    text.replace(line, (_, key, it) => `${key}: ${JSON.stringify(it)}`);
  const head = quote(given.replaceAll('\u00a0', ' '), /^(description|when_to_use):[ \t]+([^\s"'|>].* #\S.*)$/gm);
  const quoted = quote(head, /^([\w-]+):[ \t]+([^\s"'|>].*)$/gm);
  const [first, second] = [head, quoted].map((text) => parseDocument(text, { logLevel: 'error' }));
  const sound = [first, second].find((it) => it?.errors.length === 0);
  if (!sound)
    throw new Error(`has front matter that is not YAML: ${first?.errors[0]?.message.replace(/:?\n.*/s, '')}.`);
  return Object(sound.toJS());
}

/** If there is too much, prose is kept before the rest. A link that leads out of the folder is never followed. */
async function sourceOf(folder: string, files: string[]): Promise<PlaybookSource> {
  const source: PlaybookSource = { kind: 'playbook', folder, texts: {}, scripts: [], unread: [] };
  const rankOf = (path: string): number =>
    path === MAIN_FILE ? 0 : /\.(md|txt)$/i.test(path) ? 1 : SCRIPT.test(path) ? 3 : 2;
  const named = files.map((file) => ({ file, path: relative(folder, file).replaceAll(sep, '/') }));
  const main = mainFileAmong(named.map(({ path }) => path));
  for (const it of named) if (it.path === main) it.path = MAIN_FILE;
  let room = MAX_BYTES;
  for (const { file, path } of named.sort((a, b) => rankOf(a.path) - rankOf(b.path))) {
    const { size } = statSync(file);
    const mayRead = size <= room && realpathSync(file).startsWith(realpathSync(folder) + sep);
    const text = mayRead ? await decodeText(readFileSync(file), path).catch(() => undefined) : undefined;
    if (rankOf(path) === 3) source.scripts.push(path);
    if (text === undefined) source.unread.push(path);
    else {
      source.texts[path] = text;
      room -= size;
    }
  }
  return source;
}
