import { ALLOWED_PRIVATE_HOSTS, parseWebUrl } from 'skillhand/http';
import { type Call, defineSkill, file, listIn, SkillError, z } from 'skillhand/skill';
import { gitLog, logAliases, logQuery } from '../_shared/git-log.ts';
import type { Remote } from '../_shared/git-remote.ts';
import { namedRemote } from '../_shared/named-remotes.ts';
import { readBundle } from './bundle.ts';

const SOURCE = String.raw`(?:\s+(?:of|from|in|for)\s+(?:(?:this|the|the attached) (?:bundle|repo|repository)|(?<remote>\S+)))?`;
const SINCE = String.raw`(?:\s+(?:since|(?:in|for|from) the (?:last|past))\s+(?<since>\d{4}-\d\d-\d\d|(?:\d+ ?)?[a-z]+))?`;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Read a git log',
  description:
    'Lists the commits of a public git repository or an attached git bundle. Use to see what changed, when and by whom.',
  not_for: 'Reading files or diffs, or a repository that needs a login.',
  keywords: [
    'git',
    'git log',
    'commits',
    'history',
    'changelog',
    'bundle',
    'repository',
    '提交记录',
    '提交历史',
    '仓库',
  ],
  patterns: [
    String.raw`^(?:(?:show|list|read)(?: me)?(?: the)? )?(?:git log|(?:(?:last|latest) (?<limit>\d+) |recent )?commits)${SOURCE}${SINCE}$`,
    String.raw`^(?:查看|列出)\s*(?<remote>https?://[!-~]+)?\s*(?:最近\s*(?<since>\d+\s?(?:天|周)))?的?提交(?:记录|历史)$`,
  ],
  examples: [
    'show the last 20 commits of https://example.com/team/app.git',
    'git log of this bundle since 2026-03-01',
    'who committed what this week?',
    '查看最近7天的提交记录',
  ],
  limits: '1,000 commits, and 50 MB of bundle or download. SHA-1 repositories, over HTTP or HTTPS.',
  input: z.object({
    remote: z.string().max(2048).optional().describe('An https address, or the name of a configured repository.'),
    bundle: file('A file made by git bundle create.', ['bundle']).optional(),
    ...logQuery.shape,
  }),
  output: gitLog,
  aliases: { remote: ['repo', 'repository', 'url'], bundle: ['file'], ...logAliases },
  destinations: ['remote'],
  effect: 'none',
  timeout_ms: 120_000,
  memory_mb: 1024,
  max_files: 0,
  uses: { network: 'internet', env: ['GIT_REMOTES', ALLOWED_PRIVATE_HOSTS] },
  packages: ['isomorphic-git'],

  warm: () => import('../_shared/git-history.ts'),
  async run({ remote, bundle, ...query }, call) {
    if (remote && bundle) throw new SkillError(400, 'Give either a remote or a bundle, not both.');
    const { readLog } = await import('../_shared/git-history.ts');
    if (bundle) return readLog(() => readBundle(bundle, query.branch, call), query, call);
    const { fetchHistory } = await import('../_shared/git-remote.ts');
    return readLog(() => fetchHistory(findRemote(remote, call), query, call), query, call);
  },
});

function findRemote(nameOrUrl: string | undefined, call: Call): Remote {
  if (!nameOrUrl?.includes(':')) return namedRemote('GIT_REMOTES', nameOrUrl, call);
  return { url: parseWebUrl(nameOrUrl), allowed: listIn(call.setting(ALLOWED_PRIVATE_HOSTS)) };
}
