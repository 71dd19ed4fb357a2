import type { Input } from '../../catalog/registry/json-schema.ts';
import { USER_EXPORT } from '../../engine/record/others.ts';
import { newRunId } from '../../engine/record/request.ts';
import { UsageError } from '../../errors.ts';
import { RETENTION, USER_ERASE } from '../../operations/audit/people.ts';
import { follow, type ResultOptions, report } from '../follow.ts';
import { withSession } from '../session.ts';

type Options = ResultOptions & { yes?: boolean };

export function exportUser(user: string, options: Options): Promise<number> {
  return runBuiltin(USER_EXPORT, { user }, options);
}

export function eraseUser(user: string, options: Options): Promise<number> {
  return runBuiltin(USER_ERASE, { user }, options);
}

export function retention({ days, ...options }: Options & { days?: string }): Promise<number> {
  return runBuiltin(RETENTION, days === undefined ? {} : { days }, options);
}

function runBuiltin(name: string, input: Input, options: Options): Promise<number> {
  const start = { id: newRunId(), uploads: [], confirm: options.yes ?? false };
  return withSession(async (session) => {
    const { ok, message } = await session.call((operations) => operations.start(start, { kind: 'skill', name }, input));
    if (!ok) throw new UsageError(`${message}\nNothing was started.`);
    return report(await follow(session, start.id, options), options);
  });
}
