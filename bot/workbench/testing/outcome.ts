import { buffer } from 'node:stream/consumers';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { describeProblem } from '../../catalog/registry/registry.ts';
import { newRunId } from '../../engine/record/request.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import type { RunView } from '../../engine/report/view.ts';
import type { LocalBot } from '../../homes/local/local-bot.ts';
import { type Operator, operatorOf } from '../../operations/operator.ts';
import type { Upload } from '../../operations/starting.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import type { Saying } from '../fake-slack/speaking.ts';
import { isAttached, withContent } from './attachments.ts';

/** A run that has ended, or that waits on a person. */
export interface Outcome extends RunView {
  /** The data of its last step. */
  output: unknown;
  /** The files that its steps made. */
  files: (FileRef & { bytes: Buffer })[];
}

/** Who speaks, where, and with which files from `attach`. */
export type ChatOptions = Pick<Saying, 'user' | 'channel' | 'threadTs'> & { files?: FileRef[] };

export async function outcomeOf(bot: LocalBot, id: string): Promise<Outcome> {
  if (!(await loadRun(bot.engine.journal, id))) {
    throw new Error('No run was opened. A command such as "help" opens none: send it with ask(), and look in slack.');
  }
  const operations = operatorOf(bot.engine);
  let progress = await operations.progress(id);
  while (!progress.isAtRest) progress = await operations.progress(id, progress.length);
  // The run's last messages are posted after it has come to rest.
  await bot.driver.idle();
  const { view, files } = progress;
  const output = Object.values(view.steps).at(-1)?.output;
  return { ...view, output, files: await Promise.all(files.map((file) => withBytes(operations, file))) };
}

/** Starts a skill or a template as the CLI does with `--yes`. Rejects if the name or the input is wrong. */
export async function startByName(bot: LocalBot, name: string, input: Input): Promise<string> {
  const id = newRunId();
  const uploads = Object.entries(input).flatMap(([parameter, value]) =>
    [value]
      .flat()
      .filter(isAttached)
      .map((file) => ({ ...uploadOf(file), parameter })),
  );
  const values = Object.entries(input).filter(([key]) => !uploads.some(({ parameter }) => parameter === key));
  const named = { kind: name.includes('.') ? 'skill' : 'template', name } as const;
  const { ok, message } = await operatorOf(bot.engine)
    .start({ id, files: uploads, confirm: true }, named, Object.fromEntries(values))
    .catch((error: Error) => ({ ok: false, message: error.message }));
  if (!ok) throw new Error([message, ...bot.engine.catalog().problems.map(describeProblem)].join('\n'));
  return id;
}

export function uploadOf(file: FileRef): Upload {
  if (isAttached(file)) return { name: file.name, content: new Blob([file.content]) };
  throw new Error(`${file.name} has no content. Make it with attach() or attachFile().`);
}

async function withBytes(operations: Operator, file: FileRef): Promise<Outcome['files'][number]> {
  const chunks = await operations.file(file);
  if (!chunks) throw new Error(`${file.name} is no longer stored.`);
  const bytes = await buffer(chunks);
  return withContent({ ...file, bytes }, bytes);
}
