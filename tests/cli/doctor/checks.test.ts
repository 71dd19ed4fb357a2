import { expect, onTestFinished, test } from 'vitest';
import { checkDocker } from '../../../bot/cli/doctor/account.ts';
import { examineModel } from '../../../bot/cli/doctor/context-size.ts';
import { checkApprovers, checkCatalog, checkNode } from '../../../bot/cli/doctor/folder.ts';
import { checkEmbeddings, checkModel } from '../../../bot/cli/doctor/models.ts';
import { checkAppToken, checkBotToken } from '../../../bot/cli/doctor/slack.ts';
import { checkIngress } from '../../../bot/cli/doctor/stage.ts';
import { chooseEmbedder } from '../../../bot/planner/embeddings/choose-embedder.ts';
import { createModel } from '../../../bot/planner/model/create-model.ts';
import { Workspace } from '../../../bot/slack/workspace.ts';
import { startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { type ScriptedTurn, startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { compile, registry } from '../../catalog/templates/fixture.ts';
import { serve } from '../../support/loopback-server.ts';
import { userFolder } from '../../support/skill-folder.ts';

const saying = (status: string, text: string) => ({ status, message: expect.stringContaining(text) });

test('Node is held to the version that the package states', () => {
  expect([checkNode('20.18.0').status, checkNode('24.1.0').status]).toEqual(['failed', 'ok']);
});

test('a template that is off is named with what it lacks, and is not counted as on', () => {
  const templates = [compile('steps: [{ name: a, skill: paid.api }]').template];
  const verdicts = checkCatalog({ registry, templates, problems: [] });
  expect(verdicts).toContainEqual(saying('ok', 'Templates: 0.'));
  expect(verdicts).toContainEqual(saying('note', 'The template sample is off: it lacks the secret API_KEY'));
});

test("a template's approver must be a person, a group or a role", () => {
  const by = '[U012AB, ann@example.com, "@ops", admins, finance, finanse]';
  const templates = [compile(`approval: { by: ${by} }\nsteps: [{ name: a, skill: any.thing }]`).template];
  expect(checkApprovers({ templates }, { roles: { finance: [] } })).toEqual([
    saying('failed', 'finanse, which is no role. Did you mean finance?'),
  ]);
});

test('a Slack token passes only if Slack takes it and it has every scope', async () => {
  const slack = await startFakeSlack();
  onTestFinished(slack.close);
  const client = (token: string) => new Workspace({ token, apiUrl: slack.apiUrl }).client;
  expect(await checkBotToken(client(slack.botToken))).toEqual(saying('ok', 'every scope'));
  expect(await checkAppToken(client(slack.appToken))).toEqual(saying('ok', 'Socket Mode'));
  expect(await checkBotToken(client(slack.botToken), true)).toEqual(saying('failed', 'lacks assistant:write'));
  slack.settings.scopes.delete('channels:manage');
  expect(await checkBotToken(client(slack.botToken))).toEqual(saying('note', 'lacks channels:manage, for making'));
  expect(await checkBotToken(client('xoxb-wrong'))).toEqual(saying('failed', 'refused SLACK_BOT_TOKEN: invalid_auth'));
  expect(await checkAppToken(client(slack.botToken))).toEqual(saying('failed', 'connections:write'));

  slack.settings.scopes.delete('files:write');
  expect(await checkBotToken(client(slack.botToken))).toEqual(saying('failed', 'lacks files:write. Add'));
});

test.each<[ScriptedTurn, string, string]>([
  [{ calls: [{ skill: 'find_ticket', input: { number: 4172 } }] }, 'ok', 'called a tool'],
  [{ calls: [{ skill: 'find_ticket', input: { number: 1 } }] }, 'failed', 'wrong tool call'],
  [{ calls: [{ skill: 'find_ticket', arguments: '{"number' }] }, 'failed', 'wrong tool call'],
  [{ text: 'I cannot look things up.' }, 'failed', 'did not call the tool'],
  [{ text: 'Let me', finish: 'length' }, 'failed', 'SKILLHAND_MODEL_REPLY_TOKENS'],
  [{ status: 401 }, 'failed', 'Check OPENAI_API_KEY'],
])('a model that answers %j is %s', async (turn, status, text) => {
  const server = await startScriptedModel([turn, { text: 'It is open.' }]);
  onTestFinished(server.close);
  expect(await checkModel(createModel({ model: 'small', baseUrl: server.url }))).toEqual(saying(status, text));
});

test.each([
  ['holds it all', {}, Infinity, 'ok', 'about 120,000 tokens whole'],
  ['refuses more than 16,384 tokens', { contextTokens: 16_384 }, Infinity, 'failed', 'CONTEXT_TOKENS=16384,'],
  ['drops old messages in silence', {}, 15_000, 'failed', 'CONTEXT_TOKENS=4096,'],
])('a server that %s has its context found', async (_, limits, characters, status, text) => {
  const server = await startScriptedModel(({ messages }) => {
    const read = JSON.stringify(messages).slice(-characters);
    return read.includes('4172') ? { calls: [{ skill: 'find_ticket', input: { number: 4172 } }] } : { text: 'Which?' };
  }, limits);
  onTestFinished(server.close);
  expect((await examineModel(createModel({ model: 'any', baseUrl: server.url })))[1]).toEqual(saying(status, text));
});

test('lexical routing is a note when no model is there, and a failure when the chosen one does not answer', async () => {
  const { cacheDir } = userFolder();
  const check = async (env: NodeJS.ProcessEnv) =>
    checkEmbeddings(await chooseEmbedder({ env, cacheDir, download: 'never' }));
  expect(await check({})).toEqual(saying('note', 'Routing is lexical'));
  const { url } = await serve((_, response) => response.writeHead(401).end());
  const endpoint = { SKILLHAND_EMBEDDINGS: 'endpoint', SKILLHAND_EMBEDDINGS_URL: url };
  expect(await check(endpoint)).toEqual(saying('failed', 'routing is lexical. Check SKILLHAND_EMBEDDINGS_URL'));
});

test('a Docker that is missing is told from one that is not running', async () => {
  expect(await checkDocker(`${userFolder().dir}/docker`)).toEqual(saying('failed', 'is not installed'));
  expect(await checkDocker('false')).toEqual(saying('failed', 'Start its engine'));
});

test('an ingress that answers with an error fails', async () => {
  const { url } = await serve((_, response) => response.writeHead(500).end());
  expect(await checkIngress(url)).toEqual(saying('failed', 'answered 500'));
});
