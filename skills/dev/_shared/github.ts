import type { HttpResponse } from 'skillhand/http';
import { codeForStatus, hostAndPort, parseWebUrl, sendGuarded } from 'skillhand/http';
import { type Call, excerpt, listIn, requiredSetting, SkillError, z } from 'skillhand/skill';

const MAX_ANSWER_BYTES = 2_000_000;

export const githubUses = {
  network: 'internet' as const,
  secrets: ['GITHUB_TOKEN'],
  connection: 'github',
  instead_of: 'GITHUB_TOKEN',
  env: ['GITHUB_REPOS', 'GITHUB_API_URL'],
};
export const githubRequires = ['GITHUB_TOKEN', 'GITHUB_REPOS'];

export const repoParameter = z
  .string()
  .optional()
  .describe('The repository, as owner/name. Default: the first configured.');

const refusal = z.object({
  message: z.string(),
  errors: z.array(z.object({ field: z.string().optional(), code: z.string() })).catch([]),
});

export interface Repository {
  /** `owner/name` */
  name: string;
  /** What it is reached with, for a message. */
  credential: string;
  /** The path is below `/repos/owner/name`. After a write that may have happened, throws a plain Error. */
  request(method: 'GET' | 'POST' | 'PATCH', path: string, body?: object): Promise<unknown>;
}

/** One of the repositories that the operator listed, however many more the token could reach. */
export async function openRepository(wanted: string | undefined, call: Call): Promise<Repository> {
  const name = chooseRepository(wanted, listIn(requiredSetting(call, 'GITHUB_REPOS')));
  const api = (call.setting('GITHUB_API_URL') || 'https://api.github.com').replace(/\/$/, '');
  const own = call.context.connection?.access_token;
  const credential = own ? 'your account' : 'GITHUB_TOKEN';
  const headers = {
    accept: 'application/vnd.github+json',
    authorization: `Bearer ${own ?? (await call.secret('GITHUB_TOKEN')).trim()}`,
    'content-type': 'application/json',
    'x-github-api-version': '2022-11-28',
  };
  return {
    name,
    credential,
    async request(method, path, body) {
      const url = parseWebUrl(`${api}/repos/${name}${path}`);
      const writes = method !== 'GET';
      const request = { url, method, headers, body: body && JSON.stringify(body), writes, signal: call.signal };
      const response = await sendGuarded(request, [hostAndPort(url)]);
      const { status } = response;
      const answer = await readJson(response);
      if (status >= 300 && status < 500) throw explainRefusal(response, answer, name, credential);
      if (status < 300 && answer !== undefined) return answer;
      if (writes) throw new Error(`GitHub answered ${status} with no result, and may have acted. Check ${name}.`);
      throw new SkillError(502, `GitHub answered ${status} with no result. Try again shortly.`);
    },
  };
}

export async function checkGitHub(call: Call): Promise<void> {
  // Where people sign in, a health check has nobody's token to try.
  if (call.context.connection) return;
  const repository = await openRepository(undefined, call);
  await repository.request('GET', '');
}

function chooseRepository(wanted: string | undefined, configured: string[]): string {
  if (!configured.every((name) => /^[\w.-]+\/[\w.-]+$/.test(name))) {
    throw new SkillError(412, 'Each entry of GITHUB_REPOS must look like owner/name.');
  }
  const suffix = `/${wanted?.toLowerCase()}`;
  const matches = wanted
    ? configured.filter((name) => `/${name.toLowerCase()}`.endsWith(suffix))
    : configured.slice(0, 1);
  if (matches.length === 1 && matches[0]) return matches[0];
  throw new SkillError(
    403,
    `${wanted} does not name one configured repository. The choices are: ${configured.join(', ')}.`,
  );
}

/** Undefined when the body is lost or is not JSON. */
async function readJson(response: HttpResponse): Promise<unknown> {
  try {
    return JSON.parse((await response.read(MAX_ANSWER_BYTES)).toString() || '{}');
  } catch {
    return undefined;
  }
}

function explainRefusal(
  { status, headers }: HttpResponse,
  answer: unknown,
  name: string,
  credential: string,
): SkillError {
  if (status === 429 || headers['x-ratelimit-remaining'] === '0' || headers['retry-after']) {
    return new SkillError(429, "GitHub's rate limit is used up. Try again later.");
  }
  if (status < 400) return new SkillError(412, `${name} has moved. Ask the operator to update GITHUB_REPOS.`);
  if (status === 401)
    return new SkillError(
      401,
      `GitHub rejected ${credential}. ${credential === 'GITHUB_TOKEN' ? 'Ask the operator to renew it.' : 'Try again to sign in anew.'}`,
    );
  const { message = `status ${status}`, errors = [] } = refusal.safeParse(answer).data ?? {};
  const details = errors.map(({ field = 'request', code }) => ` (${field}: ${code})`).join('');
  const advice = status === 403 || status === 404 ? ` Check the name, and what ${credential} may do in ${name}.` : '';
  return new SkillError(codeForStatus(status), `GitHub refused: ${excerpt(message + details)}.${advice}`);
}
