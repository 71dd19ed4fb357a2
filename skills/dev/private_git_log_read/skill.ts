import { ALLOWED_PRIVATE_HOSTS } from 'skillhand/http';
import { defineSkill, SkillError, z } from 'skillhand/skill';
import { gitLog, logAliases, logQuery } from '../_shared/git-log.ts';
import { namedRemote } from '../_shared/named-remotes.ts';

/** Apart from `git_log_read` because a token makes a skill need a grant, and that one is open to every member. */
export default defineSkill({
  version: '1.0.0',
  display_name: 'Read a private git log',
  description: "Lists the commits of one of the team's private git repositories, which the operator has named.",
  not_for: 'A public repository or an attached bundle.',
  keywords: ['private repository', 'internal repository', 'git log', 'commits', '私有仓库', '提交记录'],
  patterns: [
    String.raw`\b(?:(?:list|show)(?: the)? )?commits (?:of|in|from) (?:the |our )?private repo(?:sitory)? (?<remote>[\w.-]+)(?: since (?<since>\S+))?$`,
    String.raw`(?:查看|列出)?私有仓库\s*(?<remote>[\w.-]+)\s*的提交(?:记录|历史)`,
  ],
  examples: ['list commits in the private repo billing since 7d', '查看私有仓库 billing 的提交记录'],
  limits: '1,000 commits, and 50 MB of download. SHA-1 repositories, over HTTP or HTTPS.',
  input: z.object({
    remote: z.string().max(255).optional().describe('The name of a configured repository. Default: the first.'),
    ...logQuery.shape,
  }),
  output: gitLog,
  aliases: { remote: ['repo', 'repository'], ...logAliases },
  effect: 'none',
  timeout_ms: 120_000,
  memory_mb: 1024,
  max_files: 0,
  uses: { network: 'internet', secrets: ['GIT_TOKEN'], env: ['GIT_PRIVATE_REMOTES', ALLOWED_PRIVATE_HOSTS] },
  requires: ['GIT_TOKEN', 'GIT_PRIVATE_REMOTES'],
  packages: ['isomorphic-git'],

  warm: () => import('../_shared/git-history.ts'),
  async run({ remote: name, ...query }, call) {
    const { readLog } = await import('../_shared/git-history.ts');
    const { fetchHistory } = await import('../_shared/git-remote.ts');
    const token = (await call.secret('GIT_TOKEN')).trim();
    const login = token.includes(':') ? token : `x-access-token:${token}`;
    const authorization = `Basic ${Buffer.from(login).toString('base64')}`;
    const remote = { ...namedRemote('GIT_PRIVATE_REMOTES', name, call), authorization };
    const { origin } = namedRemote('GIT_PRIVATE_REMOTES', undefined, call).url;
    if (remote.url.origin !== origin) {
      const owner = `GIT_TOKEN is for ${origin}, the first host in GIT_PRIVATE_REMOTES`;
      throw new SkillError(412, `${owner}, so it was not sent to ${remote.url.origin}. List one host's repositories.`);
    }
    return readLog(() => fetchHistory(remote, query, call), query, call);
  },
});
