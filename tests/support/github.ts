import { text } from 'node:stream/consumers';
import { serveLoopback } from '../../bot/homes/local/loopback-server.ts';
import { type Received, serve } from './loopback-server.ts';

const TOKEN = 'github-token-for-tests';
const REPO = '/repos/acme/app';
const WORKFLOWS = ['deploy.yml', 'rollback.yml'];

type Answer = [status: number, body?: object, headers?: Record<string, string>];

interface Issue {
  number: number;
  html_url: string;
  title: string;
  body?: string;
  labels: { name: string }[];
  state: string;
  state_reason?: string;
}

interface Run {
  id: number;
  html_url: string;
  head_sha: string;
  head_branch: string;
  path: string;
  inputs: Record<string, string>;
  status: string;
  conclusion: string | null;
}

/** The parts of GitHub's REST API (2022-11-28) that the skills call, for the one repository `acme/app`. */
export async function startGitHub() {
  const issues: Issue[] = [];
  const runs: Run[] = [];
  const behaviour = {
    /** Replaces the answer to a request that has been acted on. `hang up` loses it. */
    override: (_request: Received): Answer | 'hang up' | undefined => undefined,
    /** Workflows whose runs end at once, with this conclusion. */
    conclusions: {} as Record<string, string>,
  };

  function createIssue({ title, body, labels = [] }: { title?: string; body?: string; labels?: string[] }): Answer {
    if (!title) return [422, { message: 'Validation Failed', errors: [{ field: 'title', code: 'missing_field' }] }];
    const number = issues.length + 1;
    const html_url = `https://github.example/acme/app/issues/${number}`;
    issues.push({ number, html_url, title, body, labels: labels.map((name) => ({ name })), state: 'open' });
    return [201, issues.at(-1)];
  }

  function dispatch(
    workflow: string,
    body: { ref: string; inputs: Run['inputs']; return_run_details?: boolean },
  ): Answer {
    if (!['trunk', 'v1'].includes(body.ref)) return [422, { message: `No ref found for: ${body.ref}` }];
    const id = 1000 + runs.length;
    const html_url = `https://github.example/acme/app/actions/runs/${id}`;
    const conclusion = behaviour.conclusions[workflow] ?? null;
    const progress = { status: conclusion ? 'completed' : 'queued', conclusion };
    const source = { head_sha: 'a'.repeat(40), head_branch: body.ref, path: `.github/workflows/${workflow}` };
    runs.push({ id, html_url, inputs: body.inputs, ...source, ...progress });
    return body.return_run_details ? [200, { workflow_run_id: id, html_url }] : [204];
  }

  function cancel(run: Run): Answer {
    if (run.status === 'completed') return [409, { message: 'Cannot cancel a workflow run that is completed.' }];
    Object.assign(run, { status: 'completed', conclusion: 'cancelled' });
    return [202, {}];
  }

  function act({ method, path, headers, body: sent }: Received): Answer {
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: 'Bad credentials' }];
    if (!headers['user-agent']) return [403, { message: 'A User-Agent header is required' }];
    const body = JSON.parse(sent || '{}');
    const routes: Record<string, () => Answer> = {
      [`GET ${REPO}`]: () => [200, { default_branch: 'trunk' }],
      [`POST ${REPO}/issues`]: () => createIssue(body),
    };
    for (const issue of issues) {
      routes[`GET ${REPO}/issues/${issue.number}`] = () => [200, issue];
      routes[`PATCH ${REPO}/issues/${issue.number}`] = () => [200, Object.assign(issue, body)];
    }
    for (const workflow of WORKFLOWS) {
      routes[`GET ${REPO}/actions/workflows/${workflow}`] = () => [200, { state: 'active' }];
      routes[`POST ${REPO}/actions/workflows/${workflow}/dispatches`] = () => dispatch(workflow, body);
    }
    for (const run of runs) {
      routes[`GET ${REPO}/actions/runs/${run.id}`] = () => [200, run];
      routes[`POST ${REPO}/actions/runs/${run.id}/cancel`] = () => cancel(run);
    }
    return routes[`${method} ${path}`]?.() ?? [404, { message: 'Not Found' }];
  }

  const server = await serve((request, response) => {
    const usual = act(request);
    const answer = behaviour.override(request) ?? usual;
    if (answer === 'hang up') return response.destroy();
    const [status, body, headers] = answer;
    return response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });

  return {
    ...server,
    env: { GITHUB_API_URL: server.url, GITHUB_TOKEN: TOKEN, GITHUB_REPOS: 'acme/app, acme/gone' },
    issues,
    runs,
    behaviour,
    finish: (index: number, conclusion: string) =>
      Object.assign(runs[index] as Run, { status: 'completed', conclusion }),
  };
}

/** GitHub's OAuth for a person who has allowed the app already. Its secret is `shh`, and it refuses with status 200. */
export async function startGitHubSignIn(token: string) {
  const { host, close } = await serveLoopback(async (request, response) => {
    const { pathname, searchParams: query } = new URL(String(request.url), 'http://127.0.0.1');
    const back = `${query.get('redirect_uri')}?code=good&state=${query.get('state')}`;
    if (pathname === '/authorize') return void response.writeHead(302, { location: back }).end();
    if (pathname === '/user')
      return void response.writeHead(request.headers.authorization === `Bearer ${token}` ? 200 : 401).end('ann');
    const isGood = new URLSearchParams(await text(request)).get('client_secret') === 'shh';
    const answer = isGood
      ? { access_token: token, token_type: 'bearer', scope: 'repo' }
      : { error: 'incorrect_client_credentials' };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  });
  const url = `http://${host}`;
  const app = { client_id: 'abc', secret: 'GITHUB_CLIENT_SECRET', scopes: ['repo'] };
  return { url, close, connection: { authorize_url: `${url}/authorize`, token_url: `${url}/token`, ...app } };
}
