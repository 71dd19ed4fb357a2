import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { loadSkills } from '../../../../bot/catalog/compile/index.ts';
import type { Manifest } from '../../../../bot/catalog/registry/manifest.ts';
import { functionsOf } from '../../../../bot/catalog/registry/registry.ts';
import { mcpInvoker } from '../../../../bot/engine/invoke/mcp-invoker.ts';
import { stageImage } from '../../../../bot/homes/containers/stage-image.ts';
import { openFolderFiles } from '../../../../bot/homes/local/folder-files.ts';
import { dot, vectorFromBytes } from '../../../../bot/planner/embeddings/embedder.ts';
import { sha256 } from '../../../../bot/store/files/run-files.ts';
import { isAttached } from '../../../../bot/workbench/testing/attachments.ts';
import { startFileServer } from '../../../../bot/workbench/testing/file-server.ts';
import { EMBEDDER_MEMORY_MB } from '../../../../lib/bot-functions.ts';
import { stageEmbedder } from '../../../../lib/bundles.ts';
import { linkPackages } from '../../../catalog/mcp/servers.ts';
import reference from '../../../planner/embeddings/fixtures/reference-vectors.json' with { type: 'json' };
import { cli } from '../../../support/cli.ts';
import { loadShippedSkills } from '../../../support/shipped-skills.ts';
import { userFolder } from '../../../support/skill-folder.ts';
import { callContext } from '../../../support/skill-process.ts';
import { startAws } from './aws-stand-in.ts';
import { buildImage, startEmulator } from './container.ts';
import { REQUESTS, type Request } from './requests.ts';

const { skills } = await loadShippedSkills();
const { IMAGE_SKILLS = '' } = process.env;
const named =
  IMAGE_SKILLS === '--all'
    ? [...skills.map(({ manifest }) => manifest.id), 'embedder', 'mcp']
    : IMAGE_SKILLS.split(' ');
const ids = named.filter((id) => id !== 'embedder' && id !== 'mcp');
const rows = [
  '| Skill | Added to the base (MB) | Start, elapsed (ms) | Start, CPU (ms) | First request, CPU (ms) |',
  '|---|--:|--:|--:|--:|',
];

afterAll(() => console.log(rows.join('\n')));

test.each(ids)('the image of %s answers a real request as a user who is not root', async (id) => {
  const skill = skills.find(({ manifest }) => manifest.id === id);
  const prepare = REQUESTS[id];
  if (!skill || !prepare) throw new Error(`${id} must be a shipped skill with an entry in requests.ts.`);
  const { dir } = userFolder();
  const { directory } = await stageImage(skill, dir);
  const image = await buildImage(directory, `localhost/${skill.source.runtime === 'program' ? 'python' : 'node'}-base`);

  const request = await prepare({ storageDir: dir, channel: 'C1' });
  const { env, event, files } = await surroundings(skill.manifest, request, join(dir, 'C1'));
  const invoke = await startEmulator(image, env, request.folders);
  const start = await invoke({ ...event(), input: [] });
  expect(start.reply.code).toBe(400);
  expect(start.process.uid).toBeGreaterThan(0);

  const { reply, process: used } = await invoke(event());
  expect(reply, reply.message).toMatchObject({ code: request.code ?? 200, data: request.data });
  for (const [, hash] of JSON.stringify(reply.data).matchAll(/"sha256":"(\w+)"/g)) {
    expect([...files.values()].map(sha256), 'a returned file was uploaded').toContain(hash);
  }
  const startCpuMs = start.process.cpuMs;
  const figures = [(image.addedBytes / 1e6).toFixed(1), start.ms.toFixed(), startCpuMs, used.cpuMs - startCpuMs];
  rows.push(`| ${id} | ${figures.join(' | ')} |`);
});

test.runIf(named.includes('mcp'))(
  "an MCP server's image holds its program and what Dockerfile.extra adds",
  async () => {
    const { dir } = userFolder();
    linkPackages(dir);
    const server = ['--mcp-command', 'npx @modelcontextprotocol/server-memory', '--env', 'MEMORY_FILE_PATH'];
    expect(await cli(['skill', 'import', ...server, '--domain', 'graph'], { SKILLHAND_DIR: dir })).toMatchObject({
      status: 0,
    });
    const seeded = { name: 'Grace', entityType: 'person', observations: [] };
    writeFileSync(
      join(dir, 'skills/graph/mcp/Dockerfile.extra'),
      `RUN mkdir -m 777 /var/graph && echo '${JSON.stringify({ type: 'entity', ...seeded })}' >/var/graph/all.jsonl && chmod 666 /var/graph/all.jsonl`,
    );
    const { skills: tools } = await loadSkills({ dir, cacheDir: join(dir, '.cache'), builtins: [], settings: {} });
    const { directory } = await stageImage(functionsOf(tools)[0], dir);
    const invoke = await startEmulator(await buildImage(directory, 'localhost/node-base'), {
      MEMORY_FILE_PATH: '/var/graph/all.jsonl',
    });
    const files = await openFolderFiles(join(dir, 'data'));
    onTestFinished(files.close);

    const inImage = mcpInvoker({
      invoke: async (_, event) => ({ kind: 'replied', ...(await invoke(event)) }),
      files,
      key: 'key',
    });
    const call = async (name: string, input: object) => {
      const tool = tools.find(({ manifest }) => manifest.name === name);
      let { reply } = await inImage(tool, { op: 'run', input, context: callContext() });
      while (reply.code === 202)
        ({ reply } = await inImage(tool, { op: 'poll', input, ...reply.data, context: callContext() }));
      return reply;
    };
    const entities = [{ name: 'Ada', entityType: 'person', observations: [] }];
    await call('create_entities', { entities });
    expect(await call('read_graph', {})).toMatchObject({
      code: 200,
      data: { result: { entities: [seeded, ...entities] } },
    });
  },
);

/** Stands in for the runtime client of AWS's base image, which calls the handler that the image's CMD names. */
const RUNTIME_CLIENT = `const [file, name] = process.argv[1].split('.');
const api = 'http://' + process.env.AWS_LAMBDA_RUNTIME_API + '/2018-06-01/runtime/invocation/';
import('/var/task/' + file + '.mjs').then(async (exported) => {
  for (;;) {
    const next = await fetch(api + 'next');
    const body = JSON.stringify(await exported[name](await next.json()));
    await fetch(api + next.headers.get('lambda-runtime-aws-request-id') + '/response', { method: 'POST', body });
  }
});`;

test.runIf(named.includes('embedder'))(
  "the embedder's image gives the reference vector within its memory",
  async () => {
    const image = await buildImage(await stageEmbedder(userFolder().dir), 'localhost/node-base');
    const entrypoint = ['node', '--eval', RUNTIME_CLIENT, ...image.command];
    const invoke = await startEmulator({ ...image, entrypoint }, {});
    const [{ text, vector }] = reference;
    const { reply, ms, process: used } = await invoke({ texts: [text, text.repeat(500)] });

    expect(dot(vectorFromBytes(Buffer.from(reply[0], 'base64')), Float32Array.from(vector))).toBeGreaterThan(0.997);
    expect(used.uid).toBeGreaterThan(0);
    expect(used.peakMb).toBeLessThan(EMBEDDER_MEMORY_MB);
    const figures = [image.addedBytes / 1e6, used.peakMb, ms, used.cpuMs].map((it) => it.toFixed());
    console.log('The embedder adds %s MB, peaks at %s MB, and first answers in %s ms (%s ms of CPU).', ...figures);
  },
);

/** What the skill meets on AWS: files by URL, secrets by ARN, and storage in S3. */
async function surroundings({ uses }: Manifest, request: Request, storageFolder: string) {
  const given = Object.entries(request.env ?? {});
  const only = (names: string[]) => Object.fromEntries(given.filter(([name]) => names.includes(name)));
  const aws = await startAws(storageFolder, only(uses.secrets));
  const server = await startFileServer();
  onTestFinished(server.close);

  const withUrls = JSON.stringify(request.input, (_, value) => {
    if (!isAttached(value)) return value;
    server.files.set(value.id, value.content);
    return { ...value, url: server.urlOf(value.id) };
  });
  const uploads = ['first', 'second'].map((id) => ({ id, url: server.urlOf(id) }));
  const storage = uses.storage && aws.grant(uses.storage === 'write');
  return {
    env: { ...aws.env, ...only(uses.env) },
    event: () => ({ op: 'run', input: JSON.parse(withUrls), context: callContext({ uploads, storage }) }),
    files: server.files,
  };
}
