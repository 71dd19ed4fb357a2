import { valuesOfPairs } from '../catalog/arguments/parse-words.ts';
import { newRunId } from '../engine/record/request.ts';
import { UsageError } from '../errors.ts';
import { en } from '../language/en.ts';
import { type Command, FILE, parseJsonObject, render, type Typed } from '../operations/commands/command.ts';
import type { Operations } from '../operations/front-door.ts';
import type { ResultOptions } from './follow.ts';
import { parsePairs, readUploads } from './given.ts';
import { RESULTS } from './results.ts';
import { withSession } from './session.ts';

interface Flags extends ResultOptions {
  stage?: string;
  yes?: boolean;
  param?: string[];
  input?: string;
  file?: string[];
  limit?: number;
}

/** These show the folder as it is on disk, so they need no data folder, and no bot. */
const FROM_FOLDER = /^skill (list|show)\b/;

/** Carries out one of the table's commands as the operator, and returns its exit status. */
export async function runCommand(
  command: Command,
  args: (string | string[] | undefined)[],
  flags: Flags,
): Promise<number> {
  const { json, out, stage: _, yes, param, input, file, limit = Number.POSITIVE_INFINITY, ...options } = flags;
  const typed: Typed = {
    id: newRunId(),
    words: args.flatMap((word) => word ?? []),
    values: input === undefined ? valuesOfPairs(parsePairs(param)) : parseJsonObject('--input', input),
    files: await readUploads(file, { named: command.options?.includes(FILE) ?? false }),
    confirm: yes,
    options,
    limit,
    now: Date.now(),
  };
  return withSession(async (session) => {
    const operations = FROM_FOLDER.test(command.usage ?? '') ? await folderOperations() : session.operations;
    const result = await command.run(operations, typed).catch((error: unknown) => {
      throw error instanceof UsageError && command.ifRefused
        ? new UsageError(`${error.message}\n${en[command.ifRefused]}`)
        : error;
    });
    return render(RESULTS, result, { session, id: typed.id, limit, json, out });
  });
}

async function folderOperations(): Promise<Operations> {
  const [{ readCatalog }, { skillIn, wholeOffer }] = await Promise.all([
    import('./read-catalog.ts'),
    import('../operations/offering.ts'),
  ]);
  const catalog = await readCatalog();
  return { offered: async () => wholeOffer(catalog), skill: async (id) => skillIn(catalog, id) } as Operations;
}
