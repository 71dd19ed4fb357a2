import { newRunId } from '../../engine/record/request.ts';
import { UsageError } from '../../errors.ts';
import { follow, type ResultOptions, report } from '../follow.ts';
import { readUploads } from '../given.ts';
import { withSession } from '../session.ts';

export async function ask(
  words: string[],
  options: ResultOptions & { file?: string[]; yes?: boolean },
): Promise<number> {
  const text = words.join(' ').trim();
  const start = {
    id: newRunId(),
    uploads: await readUploads(options.file, { named: false }),
    confirm: options.yes ?? false,
  };
  if (!text && start.uploads.length === 0)
    throw new UsageError('Say what you want, as in: skillhand ask "chart revenue by region"');
  return withSession(async (session) => {
    await session.call((operations) => operations.ask(start, text));
    return report(await follow(session, start.id, options), options);
  });
}
