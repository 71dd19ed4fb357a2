/** What the suite runs as its client: the real import, and then a real bot that calls each tool and answers its questions. */
import { importMcp } from '../../bot/cli/authoring/import-mcp.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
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

/** A member asks, signs in by the link, types the code, and approves. The suite's servers show no page of their own. */
async function callAsPerson(bot, skill: string) {
  const run = await bot.command(`/skill run ${skill}`, { channel: bot.slack.dm('member').id });
  await bot.press(run, 'Connect');
  const page = await (await fetch(bot.slack.modal().blocks[0].accessory.url)).text();
  await bot.slack.submit({ view: bot.slack.modal(), values: { code: />(\d{6})</.exec(page)[1] } });
  await bot.local.driver.idle();
  await bot.press(run, 'Approve');
  console.log(`As a person: ${(await bot.outcome(run)).status}`);
}

const folder = probeFolder();
if (SUITE_SECRET) Object.assign(folder.env, { SUITE_SECRET });
Object.assign(process.env, folder.env, { SKILLHAND_DIR: folder.dir });
try {
  await importMcp(
    { mcp: process.argv.at(-1), domain: 'suite', clientId, clientSecret: SUITE_SECRET && 'SUITE_SECRET' },
    (url) => fetch(url).catch(() => {}),
  );
  const bot = await startTestBot({ dir: folder.dir, env: folder.env });
  const tools = bot.local.engine.catalog().registry.skills.filter(({ source }) => source.kind === 'mcp');
  for (const { manifest, source } of tools) {
    if (manifest.uses.connection) {
      await callAsPerson(bot, manifest.id);
      continue;
    }
    const wanted = toolCalls?.filter(({ name }) => name === source.tool.definition.name).map((it) => it.arguments);
    for (const input of wanted ?? [requiredOf(manifest.input)]) {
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
