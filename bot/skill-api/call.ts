import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Call, SkillDefinition } from './define-skill.ts';
import { fileAccess } from './files.ts';
import type { CallContext } from './protocol.ts';
import { readSecret } from './secrets.ts';
import { openStorage } from './storage.ts';
import { readText } from './text.ts';

export type Environment = Record<string, string | undefined>;

const SCRATCH_PREFIX = 'skillhand-call-';

/** Removes what killed calls left behind. Only for a process that shares its temporary folder with no other. */
export async function removeOldScratch(): Promise<void> {
  const left = (await readdir(tmpdir())).filter((name) => name.startsWith(SCRATCH_PREFIX));
  await Promise.all(left.map((name) => rm(join(tmpdir(), name), { recursive: true, force: true })));
}

/**
 * Builds what a handler may reach. `urls` maps file ids to signed URLs. The caller must `close` it, and end the
 * reply's message with its `notes`.
 */
export function openCall(
  skill: SkillDefinition,
  { uploads = [], storage, shared_knowledge = {}, embeddings, ...context }: CallContext,
  urls: Map<string, string>,
  env: Environment,
): { call: Call; notes: Set<string>; close(): Promise<void> } {
  const deadline = new AbortController();
  const abort = (): void => deadline.abort(new DOMException('The call passed its deadline.', 'TimeoutError'));
  const timer = setTimeout(abort, Math.max(0, Date.parse(context.deadline) - Date.now()));
  const { signal } = deadline;

  let root: Promise<string> | undefined;
  async function newFolder(): Promise<string> {
    root ??= mkdtemp(join(tmpdir(), SCRATCH_PREFIX));
    return mkdtemp(join(await root, 'part-'));
  }

  function declared(list: 'secrets' | 'env', name: string): string {
    if (!skill.uses?.[list]?.includes(name)) throw new Error(`${name} is not declared. Add it to uses.${list}.`);
    return name;
  }

  const notes = new Set<string>();
  let scratch: Promise<string> | undefined;
  const call: Call = {
    context,
    signal,
    scratch: () => (scratch ??= newFolder()),
    ...fileAccess({ urls, uploads, signal, newFolder }),
    async readText(source, options) {
      const isBytes = source instanceof Uint8Array;
      const name = options?.name ?? (isBytes ? undefined : source.name);
      const { text, guess } = await readText(isBytes ? source : await call.read(source), { ...options, name });
      // Only a skill that passes `encoding` on has one to set.
      const fix = options && 'encoding' in options ? 'set encoding' : 'save it as UTF-8';
      if (guess) notes.add(`Read ${name ?? 'the text'} as ${guess}; if letters look wrong, ${fix}.`);
      return text;
    },
    secret: async (name) => readSecret(declared('secrets', name), env, signal),
    setting: (name) => env[declared('env', name)] || undefined,
    storage: openStorage(storage, signal),
    sharedKnowledge: new Map(Object.entries(shared_knowledge).map(([id, grant]) => [id, openStorage(grant, signal)])),
    embeddings: embeddings && { model: embeddings.model, vectors: embeddings.vectors?.map(vectorOf) },
  };

  async function close(): Promise<void> {
    clearTimeout(timer);
    // A failure to tidy up must not turn finished work into a crash.
    await root?.then((path) => rm(path, { recursive: true, force: true })).catch(console.error);
  }
  return { call, notes, close };
}

function vectorOf(base64: string): Float32Array {
  return new Float32Array(new Uint8Array(Buffer.from(base64, 'base64')).buffer);
}
