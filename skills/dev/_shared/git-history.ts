import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import git, { type ReadCommitResult } from 'isomorphic-git';
import { type Call, type Done, excerpt, SkillError } from 'skillhand/skill';
import { dayFormat, type GitLog, type History, type LogQuery, sinceFilter, summarise } from './git-log.ts';

type CommitReader = (oid: string) => Promise<ReadCommitResult | undefined>;

const timeMs = ({ commit }: ReadCommitResult): number => commit.committer.timestamp * 1000;

/** `load` is called only once the query is known to be sound, since it may download a lot. */
export async function readLog(load: () => Promise<History>, query: LogQuery, call: Call): Promise<Done<GitLog>> {
  const isRecent = sinceFilter(query.since, call.context.timezone);
  const dayOf = dayFormat(call.context.timezone);
  const { pack, oid, branch } = await load();
  const log: GitLog = { branch, commits: [], truncated: false };

  for await (const found of newestFirst(oid, await openPack(pack, await call.scratch()))) {
    if (!isRecent(timeMs(found))) break;
    log.truncated = log.commits.length === query.limit;
    if (log.truncated) break;
    const { author, message } = found.commit;
    const subject = excerpt(message.split('\n', 1)[0] ?? '', 500);
    log.commits.push({ sha: found.oid.slice(0, 10), date: dayOf(timeMs(found)), author: author.name, subject });
  }
  return summarise(log, query.since);
}

async function openPack(pack: Buffer, gitdir: string): Promise<CommitReader> {
  const filepath = 'objects/pack/history.pack';
  const cache = {};
  if (!isIntact(pack)) throw new SkillError(422, 'The git data is damaged or cut off. Send or fetch it again.');
  await fs.promises.mkdir(join(gitdir, 'objects/pack'), { recursive: true });
  await fs.promises.writeFile(join(gitdir, filepath), pack);
  await git.indexPack({ fs, dir: gitdir, gitdir, filepath, cache });
  return (oid) =>
    git.readCommit({ fs, gitdir, oid, cache }).catch((error: unknown) => {
      // A shallow fetch, or a bundle of a range, names parents that it does not hold.
      if (error instanceof git.Errors.NotFoundError) return undefined;
      throw error;
    });
}

/** A pack ends with the SHA-1 of all that comes before. */
function isIntact(pack: Buffer): boolean {
  return createHash('sha1').update(pack.subarray(0, -20)).digest().equals(pack.subarray(-20));
}

/** The order of `git log`: always the newest commit whose child has been shown. */
async function* newestFirst(tip: string, read: CommitReader): AsyncGenerator<ReadCommitResult> {
  const first = await read(tip);
  if (!first) throw new SkillError(422, 'The git data does not hold the newest commit of that branch.');
  const seen = new Set<string>();
  const waiting = [first];
  for (let next = waiting.shift(); next; next = waiting.shift()) {
    yield next;
    for (const oid of next.commit.parent) {
      const parent = seen.has(oid) ? undefined : await read(oid);
      seen.add(oid);
      if (parent) waiting.push(parent);
    }
    waiting.sort((a, b) => timeMs(b) - timeMs(a));
  }
}
