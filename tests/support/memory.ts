import assert from 'node:assert/strict';
import { openAsBlob, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { cli, startServer } from './cli.ts';
import { playgroundClient } from './playground-client.ts';
import { probe, probeFolder } from './probes.ts';

const MB = 2 ** 20;
const bulk = probe('Makes and takes large things.', {
  command: [process.execPath, fileURLToPath(new URL('bulk.mjs', import.meta.url))],
  timeout_ms: 300_000,
  input: {
    type: 'object',
    properties: { file: { type: 'file' }, file_mb: { type: 'integer' }, json_mb: { type: 'integer' } },
  },
  output: { type: 'object', properties: { file: { type: 'file' } } },
});
const many = (parameter: string) => `
parameters: [{ name: count, type: integer, required: true }]
steps: [{ name: each, skill: probe.bulk, for_each: "{{ (1..count) }}", input: { ${parameter}: 1 } }]
reply: Made them.`;

/**
 * `skillhand dev` in a process of its own, which holds the playground and the fake Slack too, and work for it that
 * checks its own result. Memory is read from Linux's /proc.
 */
export async function weighedBot() {
  const templates = { files: many('file_mb'), results: many('json_mb') };
  const folder = probeFolder({ files: { 'skills/probe/bulk/skill.yaml': bulk }, templates });
  const env = { ...folder.env, SKILLHAND_DIR: folder.dir, SKILLHAND_DATA_DIR: join(folder.dir, 'data') };
  const server = await startServer('dev', env);
  const page = playgroundClient(server.url);
  const statusMb = (name: string) =>
    Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))?.[1]) / 1024;

  function fileOf(mb: number): string {
    const path = join(folder.dir, `${mb}.bin`);
    writeFileSync(path, '');
    truncateSync(path, mb * MB);
    return path;
  }
  /** Returns the files that came back. */
  async function ask(text: string, files?: Record<string, Blob>) {
    const { ts, problem } = await page.act({ type: 'say', channel: 'general', text: `@skillhand ${text}` }, files);
    assert.equal(problem, undefined);
    const thread = await page.threadWith(ts, 'answer');
    assert.match(thread.map(textOf).join('\n'), /Completed/);
    return thread.flatMap(({ files = [] }) => files).filter(({ name }) => name === 'bulk.bin');
  }
  const atOnce = <Result>(count: number, work: () => Promise<Result>) =>
    Promise.all(Array.from({ length: count }, work));

  const work = {
    async uploads(count: number, mb: number) {
      const content = await openAsBlob(fileOf(mb));
      await atOnce(count, () => ask('/skill run probe.bulk', { 'big.bin': content }));
    },
    async result(mb: number) {
      const [file] = await ask(`/skill run probe.bulk file_mb=${mb}`);
      let size = 0;
      for await (const chunk of (await fetch(`${server.url}/files/${file?.id}`)).body ?? []) size += chunk.length;
      assert.equal(size, mb * MB);
    },
    async commands(count: number, mb: number) {
      const args = ['skill', 'run', 'probe.bulk', '--file', fileOf(mb), '--input', `{"file_mb":${mb}}`];
      const out = (index: number) => join(folder.dir, `out-${mb}-${index}`);
      const runs = await Promise.all(
        Array.from({ length: count }, (_, index) => cli([...args, '--out', out(index)], env)),
      );
      for (const [index, { status, stderr }] of runs.entries()) {
        assert.equal(status, 0, stderr);
        assert.equal(statSync(join(out(index), 'bulk.bin')).size, mb * MB);
      }
    },
    async filesInOneRun(count: number) {
      assert.equal((await ask(`/project run files count=${count}`)).length, count);
    },
    async resultsInOneRun(count: number) {
      await ask(`/project run results count=${count}`);
    },
    async resultsInRuns(count: number) {
      for (let done = 0; done < count; done += 5) await atOnce(5, () => ask('/skill run probe.bulk json_mb=1'));
    },
  };
  // What any first request loads is not the files' doing.
  await work.uploads(1, 1);
  await work.result(1);

  return {
    work,
    /** How far the peak during some work lies above the memory before it. */
    async riseMb(during: () => Promise<void>): Promise<{ beforeMb: number; riseMb: number }> {
      const beforeMb = statusMb('VmRSS');
      // This resets the recorded peak.
      writeFileSync(`/proc/${server.pid}/clear_refs`, '5');
      await during();
      return { beforeMb, riseMb: statusMb('VmHWM') - beforeMb };
    },
    close: () => server.stop().then(folder.remove),
  };
}
