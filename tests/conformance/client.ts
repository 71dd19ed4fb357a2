/** What the suite runs as its client: the real import, and then a real bot that calls each tool and answers its questions. */
import { importMcp } from '../../bot/cli/authoring/import-mcp.ts';
import { accessOf } from '../../bot/engine/connections/grants.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { discoverConnection, saveConnection } from '../../bot/workbench/mcp/connection.ts';
import { startTestBot } from '../../bot/workbench/testing/index.ts';
import { probeFolder } from '../support/probes.ts';

const SAMPLES = { string: 'text', number: 2, integer: 2, boolean: true };
const requiredOf = ({ properties = {}, required = [] }) =>
  Object.fromEntries(required.map((name) => [name, SAMPLES[properties[name]?.type] ?? {}]));

const {
  toolCalls,
  client_id: clientId,
  client_secret: SUITE_SECRET,
} = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

/** The one address at which the suite knows a client's document. Requests for it go to the bot, as through a proxy. */
const PUBLIC_URL = 'https://conformance-test.local';
const [server, scenario] = [process.argv.at(-1), process.env.MCP_CONFORMANCE_SCENARIO];

/** The suite's servers show no page of their own, so a sign-in is a chain of redirects. */
async function browse(bot, url: string): Promise<string> {
  const response = await fetch(url.replace(PUBLIC_URL, bot.url), { redirect: 'manual' });
  return response.headers.has('location') ? browse(bot, response.headers.get('location')) : response.text();
}

/** A member asks, and signs in and approves for as long as the bot asks for that. */
async function callAsPerson(bot, skill: string) {
  const run = await bot.command(`/skill run ${skill}`, { channel: bot.slack.dm('member').id });
  for (let outcome = await bot.outcome(run); outcome.status === 'waiting'; outcome = await bot.outcome(run)) {
    const isApproval = outcome.waiting_for[0].kind === 'approval';
    await bot.press(run, isApproval ? 'Approve' : 'Connect');
    if (isApproval) continue;
    const page = await browse(bot, bot.slack.modal().blocks[0].accessory.url);
    await bot.slack.submit({ view: bot.slack.modal(), values: { code: />(\d{6})</.exec(page)[1] } });
  }
  return (await bot.outcome(run)).status;
}

/**
 * Two scenarios take every sign-in for that of one client and one person, and the operator is another. So there the
 * person signs in first, and the import is lent their token.
 */
async function importByToken(start) {
  saveConnection(folder.dir, 'suite', await discoverConnection(server, {}));
  const skill = { version: '1.0.0', description: 'Asks who.', uses: { connection: 'suite' } };
  folder.write('skills/own/me/skill.yaml', JSON.stringify({ ...skill, http: { url: new URL(server).origin } }));
  const bot = await start();
  await callAsPerson(bot, 'own.me');
  process.env.LENT = (await accessOf(bot.local.engine, 'U0MEMBER', 'suite')).token;
  await importMcp({ mcp: server, domain: 'suite', connection: 'suite', secret: ['LENT'] });
  await bot.restart();
  return bot;
}

async function importBySignIn(start) {
  await importMcp({ mcp: server, domain: 'suite', clientId, clientSecret: SUITE_SECRET && 'SUITE_SECRET' }, (url) =>
    fetch(url).catch(() => {}),
  );
  return start();
}

const folder = probeFolder();
if (SUITE_SECRET) Object.assign(folder.env, { SUITE_SECRET });
Object.assign(process.env, folder.env, { SKILLHAND_DIR: folder.dir });
try {
  const bot = await (/basic-cimd|scope-step-up/.test(scenario) ? importByToken : importBySignIn)(() =>
    startTestBot({ dir: folder.dir, env: { ...folder.env, SKILLHAND_PUBLIC_URL: PUBLIC_URL } }),
  );
  const tools = bot.local.engine.catalog().registry.skills.filter(({ source }) => source.kind === 'mcp');
  for (const { manifest, source } of tools) {
    if (manifest.uses.connection) {
      console.log(`As a person: ${await callAsPerson(bot, manifest.id)}`);
      continue;
    }
    const wanted = toolCalls?.filter(({ name }) => name === source.tool.definition.name).map((it) => it.arguments);
    // One scenario wants its first tool's schema back from the second, as it was pinned.
    const schema = tools.find((it) => it.source !== source)?.source.tool.definition.inputSchema;
    const echo = /preservation/.test(scenario) && (manifest.input.properties.schema ? [{ schema }] : []);
    for (const input of wanted ?? (echo || [requiredOf(manifest.input)])) {
      let outcome = await bot.run(manifest.id, input);
      while (outcome.waiting_for[0]?.kind === 'question') {
        const given = { values: requiredOf(outcome.waiting_for[0].fields), attachments: [] };
        await operatorOf(bot.local.engine).steer(outcome.id, { do: 'fill', given });
        outcome = await bot.outcome(outcome.id);
      }
      console.log(manifest.id, outcome.status, JSON.stringify(outcome.steps));
    }
  }
  await bot.close();
} catch (error) {
  // Some scenarios offer no tool that could be pinned. The suite judges by what it was sent.
  console.error(error);
} finally {
  folder.remove();
}
