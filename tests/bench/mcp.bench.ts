/** A warm call through the gate to server-everything's echo, against a TypeScript skill that echoes, in turn. */
import { startTestBot } from '../../bot/workbench/testing/index.ts';
import { everythingOverHttp, linkPackages, review } from '../catalog/mcp/servers.ts';
import { cli } from '../support/cli.ts';
import { probeFolder } from '../support/probes.ts';
import { percentile, timeMs } from './figures.ts';

const ROUNDS = 600;
const TARGET_MS = 5;
const ECHO = `import { defineSkill, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0', description: 'Echoes.', effect: 'none',
  input: z.object({ message: z.string() }), output: z.object({ text: z.string() }),
  run: ({ message }) => ({ message: 'Echoed.', data: { text: message } }),
});`;

const folder = probeFolder({ files: { 'skills/own/echo/skill.ts': ECHO } });
const env = { ...folder.env, SKILLHAND_DIR: folder.dir };
linkPackages(folder.dir);
const http = await everythingOverHttp();
const program = ['--mcp-command', 'npx @modelcontextprotocol/server-everything'];
const servers = { stdio_read: program, stdio_write: program, http_read: ['--mcp', http.url] };
for (const [domain, address] of Object.entries(servers)) {
  await cli(['skill', 'import', ...address, '--domain', domain, '--tool', 'echo'], env);
  if (domain.endsWith('read')) review(folder.dir, domain, { 'tools.echo.effect': 'none' });
}
const bot = await startTestBot({ dir: folder.dir, env });

async function call(domain: string): Promise<number> {
  const provenance = { modelWritten: [], requesterText: '', confirmed: true, consents: [] };
  const where = { run: 'rbench', step: 'echo', attempt: 1, idempotencyKey: 'key', user: 'operator', channel: 'cli' };
  const input = { message: 'hello' };
  const verdict = await bot.local.engine.gate.check({
    ...where,
    op: 'run',
    skill: `${domain}.echo`,
    input,
    provenance,
  });
  if (verdict.kind !== 'cleared') throw new Error(JSON.stringify(verdict));
  return timeMs(async () => {
    const result = await verdict.invoke(Date.now() + 60_000);
    if (result.kind !== 'replied' || result.reply.code >= 300) throw new Error(JSON.stringify(result));
  });
}

const times = new Map(['own', ...Object.keys(servers)].map((domain) => [domain, [] as number[]]));
for (let round = 0; round < ROUNDS; round++) for (const [domain, own] of times) own.push(await call(domain));
// A call wakes more processes than a skill's does, so on a busy machine the median mostly shows the scheduler.
for (const share of [0.5, 0.1]) {
  const warmMs = (domain: string) => percentile(times.get(domain)?.slice(ROUNDS / 2) ?? [], share);
  console.log(`p${share * 100}, own skill: ${warmMs('own').toFixed(1)} ms`);
  for (const domain of Object.keys(servers)) {
    const moreMs = warmMs(domain) - warmMs('own');
    console.log(
      `  ${domain}: ${moreMs.toFixed(1)} ms more (target ${TARGET_MS}: ${moreMs <= TARGET_MS ? 'met' : 'MISSED'})`,
    );
  }
}
await bot.close();
await http.close();
folder.remove();
process.exit();
