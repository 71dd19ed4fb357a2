import { newRunId } from '../../engine/record/request.ts';
import type { RunFilter } from '../../engine/record/run-index.ts';
import { valuesOfPairs } from '../../engine/steer/form.ts';
import type { Steering } from '../../engine/steer/steering.ts';
import { UsageError } from '../../errors.ts';
import type { Upload } from '../../operations/operations.ts';
import { follow, type ResultOptions, report } from '../follow.ts';
import { parseJsonObject, parsePairs, readUploads } from '../given.ts';
import { columns, EXIT, print, printJson, tell } from '../output.ts';
import { saveFiles } from '../save-files.ts';
import { type Session, withSession } from '../session.ts';

interface Options extends ResultOptions {
  param?: string[];
  file?: string[];
  yes?: boolean;
}

export async function run(name: string, options: Options): Promise<number> {
  const values = valuesOfPairs(parsePairs(options.param));
  const start = {
    id: newRunId(),
    uploads: await readUploads(options.file, { named: true }),
    confirm: options.yes ?? false,
  };
  return withSession(async (session) => {
    const { ok, message } = await session.call((operations) =>
      operations.start(start, { kind: 'template', name }, values),
    );
    if (!ok) throw new UsageError(`${message}\nNothing was started.`);
    return report(await follow(session, start.id, options), options);
  });
}

export function templates({ json }: Options): Promise<number> {
  return withSession(async (session) => {
    const catalog = await session.call((operations) => operations.catalog());
    const rows = catalog.templates.map(({ name, description, lacks }) => [
      name,
      lacks.length > 0 ? `off: it lacks ${lacks.join(', ')}` : description,
    ]);
    if (json) printJson(catalog.templates);
    else print(columns(rows) || 'There are no templates.');
    return EXIT.ok;
  });
}

export function list({ json, limit, ...filter }: Options & RunFilter & { limit: number }): Promise<number> {
  return withSession(async (session) => {
    const views = await session.call((operations) => operations.list(filter, limit + 1));
    const isPartial = views.splice(limit).length > 0;
    if (json) printJson(views);
    else
      print(
        columns(views.map((view) => [view.id, view.requested_at, view.status, view.user, view.title])) ||
          'There are no runs yet.',
      );
    if (isPartial) tell(`These are the latest ${limit}. For more, raise --limit.`);
    return EXIT.ok;
  });
}

/** Looking at a run succeeds whatever state it is in. */
export function status(id: string, options: Options): Promise<number> {
  return withSession(async (session) => {
    const { view, files } = await session.call((operations) => operations.progress(id));
    if (options.out) await saveFiles(session, files, options.out);
    report(view, options);
    return EXIT.ok;
  });
}

export async function resume(id: string, options: Options & { answer?: string }): Promise<number> {
  const uploads = await readUploads(options.file, { named: true });
  const { answer: text, param, yes: confirm } = options;
  let steering: Steering = { do: 'resume', confirm };
  if (text !== undefined) steering = { do: 'reply', text, attachments: [] };
  else if (param || uploads.length > 0)
    steering = { do: 'fill', given: { values: valuesOfPairs(parsePairs(param)), attachments: [] } };
  return withSession((session) => steerAndFollow(session, id, steering, options, uploads));
}

export function choose(
  choice: 'retry' | 'skip' | 'settle',
  id: string,
  step: string,
  options: Options & { output?: string },
): Promise<number> {
  const output = options.output === undefined ? undefined : parseJsonObject('--output', options.output);
  return withSession((session) =>
    steerAndFollow(session, id, { do: choice, step, output, confirm: options.yes }, options),
  );
}

export function cancel(id: string, options: Options): Promise<number> {
  return withSession((session) => steerAndFollow(session, id, { do: 'cancel' }, options));
}

export function undo(target: string, options: Options): Promise<number> {
  const start = { id: newRunId(), confirm: options.yes ?? false };
  return withSession(async (session) => {
    const { ok, message } = await session.call((operations) => operations.undo(start, target));
    return ok ? report(await follow(session, start.id, options), options) : refuse(session, target, message, options);
  });
}

async function steerAndFollow(
  session: Session,
  id: string,
  steering: Steering,
  options: Options,
  uploads?: Upload[],
): Promise<number> {
  const { ok, message, errors } = await session.callOnce((operations) => operations.steer(id, steering, uploads));
  if (errors) throw new UsageError(message);
  if (!ok) return refuse(session, id, message, options);
  const view = await follow(session, id, options);
  const exit = report(view, options);
  return steering.do === 'cancel' && view.status !== 'waiting' ? EXIT.ok : exit;
}

async function refuse(session: Session, id: string, message: string, { json }: Options): Promise<number> {
  tell(message);
  if (json) printJson((await session.call((operations) => operations.progress(id))).view);
  return EXIT.failed;
}
