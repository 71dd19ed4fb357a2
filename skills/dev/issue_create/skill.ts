import { counted, defineSkill, z } from 'skillhand/skill';
import { checkGitHub, githubRequires, githubUses, openRepository, repoParameter } from '../_shared/github.ts';

const issue = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string(),
  labels: z.array(z.unknown()),
});

export default defineSkill({
  version: '1.0.0',
  display_name: 'Create a GitHub issue',
  description: 'Files a new issue in a GitHub repository. Use when someone wants a bug, task or ticket recorded.',
  not_for: 'Finding, changing or commenting on issues, or pull requests.',
  keywords: ['github', 'issue', 'ticket', 'bug report', 'file a bug', '工单', '缺陷', '创建 issue'],
  patterns: [
    String.raw`^(?:create|file|open) an? (?:github )?(?:issue|ticket|bug)(?: in (?<repo>[\w./-]+))?(?::| titled| called) ?(?<title>[^\n]+)(?:\n+(?<body>[\s\S]+))?$`,
    String.raw`^(?:在\s*(?<repo>[\w./-]+)\s*)?(?:创建|新建|提)(?:一个|个)?\s*(?:issue|工单)[:：]\s*(?<title>[^\n]+)$`,
  ],
  examples: [
    'file an issue: Export times out on large accounts',
    'create a GitHub issue in acme/app titled Login page is blank',
    '创建一个 issue：导出功能超时',
  ],
  limits: 'A title of 256 characters, a body of 60,000, and 20 labels. Only configured repositories.',
  input: z.object({
    title: z.string().trim().min(1).max(256).describe('One line that names the problem.'),
    body: z.string().max(60_000).optional().describe('The details, in Markdown.'),
    labels: z.array(z.string().min(1)).max(20).optional().describe('Label names.'),
    repo: repoParameter,
  }),
  output: z.object({ repo: z.string(), number: z.int(), url: z.string() }),
  aliases: { title: ['subject', 'summary'], body: ['description', 'text'], labels: ['tags'], repo: ['repository'] },
  destinations: ['repo'],
  effect: 'reversible',
  timeout_ms: 20_000,
  memory_mb: 256,
  max_files: 0,
  uses: githubUses,
  requires: githubRequires,

  async run({ title, body, labels = [], repo }, call) {
    const repository = await openRepository(repo, call);
    const request = { title, labels, body: body && withoutMentions(body) };
    const created = issue.parse(await repository.request('POST', '/issues', request));
    // GitHub drops labels without an error when the token has no push access.
    const dropped = new Set(labels).size - created.labels.length;
    const note = dropped > 0 ? ` GitHub left out ${counted(dropped, 'label')}, which the token may not set.` : '';
    return {
      message: `Filed ${repository.name}#${created.number}: ${created.html_url}${note}`,
      data: { repo: repository.name, number: created.number, url: created.html_url },
    };
  },

  async undo(_input, { repo, number }, call) {
    const repository = await openRepository(repo, call);
    const { state } = issue.parse(await repository.request('GET', `/issues/${number}`));
    if (state === 'closed') return `${repo}#${number} was already closed.`;
    await repository.request('PATCH', `/issues/${number}`, { state: 'closed', state_reason: 'not_planned' });
    return `Closed ${repo}#${number} as not planned.`;
  },

  health: checkGitHub,
});

/** A Slack @name belongs to a stranger on GitHub, who would be notified. Nobody is notified from within code. */
function withoutMentions(markdown: string): string {
  const codeOrMention = /```[\s\S]*?```|`[^`\n]+`|(?<![\w/])(@[a-z\d][\w/-]*)/gi;
  return markdown.replace(codeOrMention, (text, mention?: string) => (mention ? `\`${mention}\`` : text));
}
