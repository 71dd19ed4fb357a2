/** The two bots of the peer benchmark. Each has one tool of its own, `echo`, and otherwise its default settings. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '../../bot/package-root.ts';
import { stagePackage } from '../../bot/workbench/authoring/stage-package.ts';

const ECHO = 'Repeats a text back, word for word.';

const SKILL = `import { defineSkill, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0',
  description: '${ECHO}',
  effect: 'none',
  input: z.object({ text: z.string() }),
  output: z.object({ echo: z.string() }),
  run: async ({ text }) => ({ message: 'Repeated.', data: { echo: text } }),
});`;

const AGENT = {
  'agent/instructions.md': 'Do what is asked.',
  'agent/agent.ts': `import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { defineAgent } from 'eve';
const provider = createOpenAICompatible({ name: 'scripted', baseURL: process.env.OPENAI_BASE_URL });
export default defineAgent({ model: provider('scripted'), modelContextWindowTokens: 128_000, defaultTools: false });`,
  'agent/channels/slack.ts': `import { slackChannel } from 'eve/channels/slack';
export default slackChannel({ api: { apiBaseUrl: process.env.SLACK_API_URL } });`,
  'agent/tools/echo.ts': `import { defineTool } from 'eve/tools';
import { z } from 'zod';
export default defineTool({
  description: '${ECHO}',
  inputSchema: z.object({ text: z.string() }),
  execute: async ({ text }) => ({ echo: text }),
});`,
};

type Env = Record<string, string | undefined>;
export type Side = ReturnType<typeof sideOf>;

/** The compiled package, with every shipped skill on and the local embedding model, if the cache has it. */
export function skillhandSide(scratch: string, cache: string, env: Env) {
  const [compiled, dir] = [join(scratch, 'package'), join(scratch, 'bot')];
  mkdirSync(compiled);
  stagePackage(compiled);
  symlinkSync(join(packageRoot(), 'node_modules'), join(compiled, 'node_modules'));
  writeFiles(dir, { 'skills/bench/echo/skill.ts': SKILL });
  const own = { SKILLHAND_CACHE_DIR: cache, SKILLHAND_DATA_DIR: join(scratch, 'data'), SKILLHAND_MODEL: 'scripted' };
  const args = [join(compiled, 'dist/bin/skillhand.js'), 'serve'];
  return sideOf('Skillhand', args, dir, { ...env, ...own, PORT: '3101' }, '/slack/events');
}

/** Its built server is started directly, which is quicker and lighter than through `eve start`. */
export function eveSide(installed: string, env: Env) {
  for (const old of ['agent', '.eve', '.output']) rmSync(join(installed, old), { recursive: true, force: true });
  writeFiles(installed, AGENT);
  const own = { ...env, EVE_TELEMETRY_DISABLED: '1', HOST: '127.0.0.1', PORT: '3102' };
  execFileSync(process.execPath, ['node_modules/.bin/eve', 'build'], { cwd: installed, env: own, stdio: 'pipe' });
  return sideOf('eve', ['.output/server/index.mjs'], installed, own, '/eve/v1/slack');
}

function sideOf(name: string, args: string[], cwd: string, env: Env, path: string) {
  let child: ReturnType<typeof spawn> | undefined;
  const log = join(cwd, 'server.log');
  return {
    name,
    url: `http://127.0.0.1:${env.PORT}${path}`,
    /** Resolves once it listens. */
    async start() {
      const output = openSync(log, 'w');
      child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', output, output] });
      while (!(await isListening(Number(env.PORT)))) {
        if (child.exitCode !== null) throw new Error(`${name} ended:\n${readFileSync(log, 'utf8')}`);
        await sleep(10);
      }
    },
    async stop() {
      if (child?.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
    },
    /** The proportional set size of all its processes. */
    memoryMb: () => treeOf(Number(child?.pid)).reduce((sum, pid) => sum + pssKb(pid), 0) / 1024,
  };
}

function writeFiles(dir: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

function treeOf(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return [pid, ...children.map(Number).flatMap(treeOf)];
}

function pssKb(pid: number): number {
  return Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0);
}
