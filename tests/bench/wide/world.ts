/** A compiled bot that is serving, and the ways in which people reach it. Each way checks its outcome, and gives its time. */
import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { connectOwner } from '../../../bot/homes/local/owner-socket.ts';
import type { Operator } from '../../../bot/operations/operator.ts';
import { startFakeSlack, textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { startTestBot } from '../../../bot/workbench/testing/index.ts';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { startServer } from '../../support/cli.ts';
import { probe, probeFolder } from '../../support/probes.ts';
import { timeMs } from '../figures.ts';
import { storeRuns } from '../stored-runs.ts';
import { times } from './inputs.ts';

export interface Job {
  /** A skill's id, or `project.NAME`. */
  id: string;
  values?: object;
  /** Paths, by parameter. */
  files?: Record<string, string | string[]>;
}

/** A job's arguments, with each file in some form. */
export function inputOf({ values, files = {} }: Job, form: (path: string) => unknown) {
  const formed = (it: string | string[]) => (Array.isArray(it) ? it.map((path) => form(path)) : form(it));
  return { ...values, ...Object.fromEntries(Object.entries(files).map(([name, it]) => [name, formed(it)])) };
}

export type World = Awaited<ReturnType<typeof startWorld>>;

const PATIENCE = { timeoutMs: 300_000 };
const user = 'admin';

function expect(text: string, wanted: RegExp): void {
  if (!wanted.test(text)) throw new Error(`Expected ${wanted} in: ${text.slice(0, 2_000)}`);
}

export async function startWorld(executable: string, size: { runs: number; skills: number }, words: () => string) {
  const config = { skills: undefined, admins: ['U0ADMIN'], env: { ALLOWED_PRIVATE_HOSTS: '127.0.0.1' } };
  const folder = probeFolder({ config });
  const [served, unserved] = ['served', 'unserved'].map((name) => join(folder.dir, `.${name}`));
  const filling = await startTestBot({ dir: folder.dir, env: folder.env });
  await storeRuns(filling, size.runs, { whole: true });
  await filling.local.close();
  for (const copy of [served, unserved])
    cpSync(filling.local.folder.path, copy, { recursive: true, filter: isNoSocket });
  await filling.close();
  folder.write(
    'skills/playbooks/refunds/SKILL.md',
    `---\nname: refunds\ndescription: Decides a refund.\n---\n${words()}`,
  );
  for (const [at, text] of times(size.skills, words).entries())
    folder.write(`skills/team${at % 20}/job${at}/skill.yaml`, probe(`Finds the ${text}.`));

  const slack = await startFakeSlack({ ackTimeoutMs: PATIENCE.timeoutMs, triggerLifeMs: PATIENCE.timeoutMs });
  let next: Job;
  const thinking = { ms: 0 };
  const model = await startScriptedModel(({ messages }) =>
    messages.at(-1)?.role === 'tool'
      ? { text: 'Done.' }
      : { delayMs: thinking.ms, calls: [{ skill: next.id, input: inputOf(next, basename) }] },
  );
  const env = { ...folder.env, PATH: process.env.PATH, SKILLHAND_DIR: folder.dir, SKILLHAND_EMBEDDINGS: 'off' };
  const connected = {
    ...{ ...env, SKILLHAND_DATA_DIR: served, OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' },
    ...{ SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: slack.botToken, SLACK_SIGNING_SECRET: slack.signingSecret },
  };
  const server = await startServer('serve', connected, [executable]);
  slack.connect(`${server.url}/slack/events`);
  const owner = (await connectOwner<Operator>(served)) as Operator;

  const pressed = new Set<string>();
  slack.onChange(() => {
    const message = slack.workspace.messages.at(-1);
    if (!message || pressed.has(message.ts) || !String(message.metadata?.event_payload.key).startsWith('prompt'))
      return;
    pressed.add(message.ts);
    setImmediate(() => slack.click({ message, user, label: 'Approve' }));
  });

  /** From a person's act to the run's answer. What the run still has to do after that is waited for, and not timed. */
  async function answered(start: () => Promise<string>) {
    let run = '';
    const ms = await timeMs(async () => {
      run = await start();
      const isAnswer = ({ run: own, key } = {} as Record<string, unknown>) => own === run && /^answer/.test(`${key}`);
      await slack.waitFor(() => slack.workspace.messages.some((it) => isAnswer(it.metadata?.event_payload)), PATIENCE);
    });
    const [view] = await owner.views([run]);
    if (view.status !== 'completed') throw new Error(`${run} ended as ${view.status}: ${view.reply}`);
    return { ms, run, view };
  }

  async function command(line: string): Promise<string> {
    const [name, ...rest] = line.split(' ');
    return runIdOf(String((await slack.command({ user, command: name, text: rest.join(' ') })).payload.trigger_id));
  }

  async function cli(args: string[], { isAlone = false, wanted = /^/, more = {} } = {}) {
    const own = { ...(isAlone ? { ...connected, SKILLHAND_DATA_DIR: unserved } : connected), ...more };
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, [executable, ...args], {
      ...{ env: own, cwd: folder.dir, maxBuffer: 2 ** 29 },
    });
    const ms = performance.now() - startedAt;
    expect(stdout, wanted);
    return { ms, stdout };
  }

  const { token } = JSON.parse((await cli(['token', 'create', '--user', 'U0ADMIN', '--json'])).stdout);
  const mcp = new Client({ name: 'bench', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));

  return {
    ...{ folder, slack, mcp, cli },
    /** How long the model takes to choose its call, which is left out of a mention's time. */
    thinking,
    async mention(job: Job) {
      next = job;
      const files = Object.values(job.files ?? {}).flat();
      const uploads = files.map((path) => ({ name: basename(path), content: { path } }));
      const done = await answered(async () => {
        const { channel, ts } = await slack.say({ user, text: `@skillhand use ${job.id}`, files: uploads });
        return runIdOf(channel, ts);
      });
      if (Object.keys(done.view.steps).length === 0) throw new Error(`${job.id} was not called: ${done.view.reply}`);
      return { ...done, ms: done.ms - thinking.ms };
    },
    /** A slash command that starts a run. */
    start: async (line: string) => (await answered(() => command(line))).ms,
    /** A slash command that is answered at once. */
    async look(line: string, wanted: RegExp) {
      const seen = slack.ephemerals().length;
      const ms = await timeMs(() => command(line).then(() => slack.waitFor(() => slack.ephemerals()[seen], PATIENCE)));
      expect(textOf(slack.ephemerals()[seen]), wanted);
      return ms;
    },
    async home() {
      const seen = slack.calls('views.publish').at(-1);
      const isDrawn = () => slack.calls('views.publish').at(-1) !== seen;
      const ms = await timeMs(() => slack.openHome(user).then(() => slack.waitFor(isDrawn, PATIENCE)));
      expect(JSON.stringify(slack.home(user)), /tokens/);
      return ms;
    },
    async callTool(name: string, given: Record<string, unknown>) {
      const startedAt = performance.now();
      let result = await mcp.callTool({ name, arguments: given });
      while (/running|waiting/.test(result.structuredContent?.status))
        result = await mcp.callTool({ name: 'skillhand-follow_run', arguments: { run: result.structuredContent.run } });
      const ms = performance.now() - startedAt;
      if (result.isError) throw new Error(JSON.stringify(result.content));
      return { ms, run: String(result.structuredContent.run) };
    },
    async close() {
      await mcp.close();
      await server.stop();
      await Promise.all([slack.close(), model.close()]);
      folder.remove();
    },
  };
}

const isNoSocket = (path: string) => !path.endsWith('.sock');
