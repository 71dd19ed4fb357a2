import { counted, type Done, SkillError, z } from 'skillhand/skill';
import { spanMs } from '../../_shared/time-span.ts';

export const MAX_PACK_BYTES = 50_000_000;

export const logQuery = z.object({
  branch: z.string().max(255).optional().describe('A branch or tag. Default: the main branch.'),
  since: z.string().max(40).optional().describe('The first day, such as 2026-03-01, or a span, such as 7d or 2 weeks.'),
  limit: z.int().min(1).max(1000).default(100).describe('The most commits to return.'),
});

const commit = z.object({
  sha: z.string().describe('The first 10 digits.'),
  date: z.string().describe("The day on which it was committed, in the requester's time zone."),
  author: z.string(),
  subject: z.string(),
});

export const gitLog = z.object({
  branch: z.string(),
  commits: z.array(commit).describe('Newest first.'),
  truncated: z.boolean().describe('Whether `limit` left out older commits.'),
});

export const logAliases = { branch: ['ref', 'tag'], since: ['after', 'from'], limit: ['count', 'max'] };

export type LogQuery = z.output<typeof logQuery>;
export type GitLog = z.output<typeof gitLog>;

export interface Tip {
  branch: string;
  oid: string;
}

/** A packfile, and the commit from which its history is read. */
export interface History extends Tip {
  pack: Buffer;
}

/** `refs` maps full names, such as `refs/heads/main`, to commits. */
export function chooseTip(refs: Map<string, string>, wanted: string | undefined): Tip {
  const shortName = (ref: string): string => ref.replace(/^refs\/(heads|tags)\//, '');
  const branches = [...refs.keys()].filter((ref) => ref.startsWith('refs/heads/'));
  const usual = ['refs/heads/main', 'refs/heads/master', ...branches, 'HEAD', ...refs.keys()];
  const candidates = wanted
    ? [`refs/heads/${wanted}`, `refs/tags/${wanted}`, wanted]
    : usual.filter((ref) => !refs.has('HEAD') || refs.get(ref) === refs.get('HEAD'));
  for (const ref of candidates) {
    const oid = refs.get(ref);
    if (oid) return { branch: shortName(ref), oid };
  }
  if (!wanted) throw new SkillError(404, 'The repository has no commits.');
  const known = branches.slice(0, 10).map(shortName).join(', ') || 'none';
  throw new SkillError(404, `There is no branch or tag named ${wanted}. Branches: ${known}.`);
}

export function dayFormat(timeZone: string): (ms: number) => string {
  // Swedish dates are ISO dates.
  return new Intl.DateTimeFormat('sv-SE', { timeZone }).format;
}

/** Tells whether a time is within `since`. A date starts at the requester's midnight. */
export function sinceFilter(since: string | undefined, timeZone: string): (ms: number) => boolean {
  if (!since) return () => true;
  const dayOf = dayFormat(timeZone);
  if (z.iso.date().safeParse(since).success) return (ms) => dayOf(ms) >= since;
  const span = spanMs(since);
  if (span === undefined) {
    throw new SkillError(400, `"${since}" is neither a date such as 2026-03-01 nor a span such as 7d.`);
  }
  const start = Date.now() - span;
  return (ms) => ms >= start;
}

export function summarise(log: GitLog, since: string | undefined): Done<GitLog> {
  const { branch, commits, truncated } = log;
  if (commits.length === 0) return { message: `There are no commits on ${branch} since ${since}.`, data: log };
  const authors = counted(new Set(commits.map(({ author }) => author)).size, 'author');
  const period = `from ${commits.at(-1)?.date} to ${commits[0]?.date}`;
  const rest = truncated ? ' Older commits were left out: raise limit to see them.' : '';
  return { message: `${counted(commits.length, 'commit')} on ${branch} by ${authors}, ${period}.${rest}`, data: log };
}
