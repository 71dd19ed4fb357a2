import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { serveLoopback } from '../../bot/homes/local/loopback-server.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const withDefaults = (values: object) =>
  probe('A tool that the suite calls.', {
    input: {
      type: 'object',
      properties: Object.fromEntries(
        Object.entries(values).map(([name, it]) => [name, { type: 'integer', default: it }]),
      ),
    },
  });
const making = (...names: string[]) => `import { defineSkill, file, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0', description: 'A tool that the suite calls.', effect: 'none',
  input: z.object({}), output: z.object({ made: z.array(file('A file')) }),
  run: async (_, call) => ({ message: 'Made.', data: { made: await Promise.all(${JSON.stringify(names)}.map((name) => call.write(name, name))) } }),
});`;

// The suite calls tools by name, and these are ordinary skills with those names.
const bot = await sharedProbeBot({
  files: {
    'skills/test/simple_text/skill.yaml': withDefaults({}),
    'skills/test/error_handling/skill.yaml': withDefaults({ fault: 404 }),
    'skills/test/tool_with_progress/skill.yaml': withDefaults({ polls: 4, poll_ms: 400 }),
    'skills/test/image_content/skill.ts': making('dot.png'),
    'skills/test/audio_content/skill.ts': making('beep.wav'),
    'skills/test/embedded_resource/skill.ts': making('note.txt'),
    'skills/test/multiple_content_types/skill.ts': making('dot.png', 'facts.json'),
  },
});
const { token } = await operatorOf(bot.local.engine).createToken({ user: 'U0MEMBER' });

// The suite cannot send a token, so this adds one and changes nothing else.
const proxy = await serveLoopback(async (incoming, response) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  const sent = request(`${bot.url}/mcp`, { method: incoming.method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(sent.on('error', () => response.destroy()));
  response.on('close', () => sent.destroy());
});
afterAll(proxy.close);

const IN_BOTH = [
  'tools-list',
  ...['simple-text', 'image', 'audio', 'embedded-resource', 'mixed-content', 'error', 'with-progress'].map(
    (it) => `tools-call-${it}`,
  ),
  'dns-rebinding-protection',
];
const SCENARIOS = {
  '2025-11-25': ['server-initialize', 'ping', ...IN_BOTH],
  '2026-07-28': ['server-stateless', 'caching', 'server-sse-multiple-streams', 'http-header-validation', ...IN_BOTH],
};

/** These checks ask for what the server does not claim to have. docs/mcp.md lists them. */
const NOT_APPLICABLE = [
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
  'sep-2549-prompts-list-caching-hints',
  'sep-2549-resources-list-caching-hints',
  'sep-2549-resources-templates-list-caching-hints',
];

test.each(Object.entries(SCENARIOS).flatMap(([revision, names]) => names.map((name) => [name, revision])))(
  'the server passes %s under %s',
  async (scenario, revision) => {
    const out = mkdtempSync(join(bot.folder.dir, 'results-'));
    const args = [
      'server',
      '--url',
      `http://${proxy.host}/mcp`,
      '--scenario',
      scenario,
      '--spec-version',
      revision,
      '-o',
      out,
    ];
    await new Promise((done) => execFile(process.env.CONFORMANCE, args, done));
    const checks = readdirSync(out).flatMap((run) => JSON.parse(readFileSync(join(out, run, 'checks.json'), 'utf8')));
    const faults = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !NOT_APPLICABLE.includes(id));
    expect(faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`)).toEqual([]);
    expect(checks.filter(({ id, status }) => status === 'SUCCESS' && !id.startsWith('wire-schema'))).not.toEqual([]);
  },
);
