/** What a row of the table is, and the ways to carry out a job or a command. */
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attachFile, runSkill } from '../../../bot/workbench/testing/index.ts';
import { timeMs } from '../figures.ts';
import type { Inputs } from './inputs.ts';
import { inputOf, type Job, type World } from './world.ts';

export const WAYS = { handler: 'Handler', slack: 'Slack', mcp: 'MCP', beside: 'CLI', alone: 'CLI alone' };
/** Each does the thing once, and gives the milliseconds that it took. */
export type Ways = Partial<Record<keyof typeof WAYS, () => Promise<number>>>;

export interface Setting {
  world: World;
  inputs: Inputs;
  /** A folder of the row's own. */
  folder: string;
  /** Serves a page on loopback, and gives its address. */
  publish(html: string): string;
}

export interface Feature {
  name: string;
  /** Its small and its large size, and what they count. */
  sizes: [small: number, large: number, unit: string];
  /** Its size is that of the bot's records or catalog, so the large one is measured on the large bot. */
  isOfBot?: boolean;
  ways(size: number, setting: Setting): Promise<Ways> | Ways;
}

const MCP_REQUEST_BYTES = 4_000_000;

export function commandWays(world: World, args: () => string[], wanted?: RegExp): Ways {
  return {
    beside: async () => (await world.cli(args(), { wanted })).ms,
    alone: async () => (await world.cli(args(), { wanted, isAlone: true })).ms,
  };
}

export function argumentsOf({ id, values = {}, files = {} }: Job): string[] {
  const attached = Object.entries(files).flatMap(([name, paths]) =>
    [paths].flat().map((path) => `--file=${name}=${path}`),
  );
  const [, template] = id.split(/^project\./);
  const named = template
    ? ['project', 'run', template, ...Object.entries(values).map((pair) => `--param=${pair.join('=')}`)]
    : ['skill', 'run', id, '--input', JSON.stringify(values)];
  return [...named, ...attached, '--yes'];
}

/** A job goes every way that takes it. Only a skill with a folder of its own has a handler to call alone. */
export async function jobWays(job: Job, { world, folder }: Setting): Promise<Ways> {
  const sent = inputOf(job, (path) => ({ name: basename(path), base64: readFileSync(path, 'base64') }));
  const ways: Ways = {
    slack: async () => (await world.mention(job)).ms,
    ...commandWays(world, () => [...argumentsOf(job), '--out', join(folder, 'out')]),
  };
  if (JSON.stringify(sent).length < MCP_REQUEST_BYTES)
    ways.mcp = async () => (await world.callTool(job.id.replace('.', '_'), sent)).ms;
  if (!/^(data|docs|images|files|web|dev|knowledge)\./.test(job.id)) return ways;

  const { default: skill } = await import(`../../../skills/${job.id.replace('.', '/')}/skill.ts`);
  const options = { env: { ALLOWED_PRIVATE_HOSTS: '127.0.0.1' }, storageDir: join(folder, 'storage') };
  const input = inputOf(job, attachFile);
  ways.handler = () =>
    timeMs(async () => {
      let reply = await runSkill(skill, input, options);
      while (reply.code === 202)
        reply = await runSkill(skill, input, { ...options, op: 'poll', handle: reply.data.handle });
      if (reply.code !== 200) throw new Error(reply.message);
    });
  return ways;
}
