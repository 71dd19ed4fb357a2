import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { serveLoopback } from '../../bot/homes/local/loopback-server.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';
import { requiredOf } from './required.ts';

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

const text = { type: 'string' };
const RICH_SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { $anchor: 'addressDef', type: 'object', properties: { street: text, city: text } } },
  properties: { name: text, address: { $ref: '#/$defs/address' }, phone: text, email: text },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  ...JSON.parse('{"if": {"required": ["name"]}, "then": {"required": ["phone"]}, "else": {"required": ["email"]}}'),
  additionalProperties: false,
};

// The suite calls tools by name, and these are ordinary skills with those names.
const bot = await sharedProbeBot({
  files: {
    'skills/test/simple_text/skill.yaml': withDefaults({}),
    'skills/test/error_handling/skill.yaml': withDefaults({ fault: 404 }),
    'skills/test/tool_with_progress/skill.yaml': withDefaults({ polls: 4, poll_ms: 400 }),
    'skills/test/input_required_result_elicitation/skill.yaml': withDefaults({}),
    'skills/json/schema_2020_12_tool/skill.yaml': probe('A tool that the suite lists.', { input: RICH_SCHEMA }),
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

/** These scenarios ask for what the server does not claim to have. docs/mcp.md lists them. */
const NOT_OFFERED = [
  /^(resources-|sep-2164-resource-|prompts-|completion-)/,
  /logging/,
  /^(tools-call-(sampling|elicitation)|elicitation-|input-required-result-(?!unsupported-methods|ignore-extra-params))/,
];
const applying = (revision: string) =>
  requiredOf('server', revision).filter((name) => !NOT_OFFERED.some((it) => it.test(name)));
const SCENARIOS = {
  '2025-11-25': applying('2025-11-25').filter((name) => name !== 'server-sse-multiple-streams'),
  '2026-07-28': [...applying('2026-07-28'), 'http-header-validation', 'json-schema-2020-12'],
};

/** These checks ask for what the server does not claim to have. docs/mcp.md lists them. */
const NOT_APPLICABLE = [
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
  'json-schema-2020-12-$schema',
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
