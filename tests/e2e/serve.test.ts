import { expect, onTestFinished, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../bot/workbench/testing/index.ts';
import { cli } from '../support/cli.ts';
import { servedBot } from '../support/served.ts';

const sales = { name: 'sales.csv', content: 'region,revenue\nEast,1200.5\nWest,800\nEast,300\n' };

test('a signed mention with a file gets the right numbers and a chart, once, though the bot is killed after the ack', async () => {
  // The script follows the conversation, so it says the same whether or not the first round was lost in the kill.
  const model = await startScriptedModel(({ results }) => {
    if (results.length === 0) return { calls: [{ skill: 'data_stats', input: { table: 'sales.csv' } }] };
    const y = '{{ steps.data_stats.output.columns[1].name }}';
    if (results.length === 1)
      return { calls: [{ skill: 'data_chart', input: { table: 'sales.csv', x: 'region', y } }] };
    return { text: `Revenue comes to ${/2,?300\.5/.exec(results[0])?.[0]}.` };
  });
  const bot = await servedBot({
    config: { skills: ['data.data_stats', 'data.data_chart'] },
    env: { OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' },
  });
  onTestFinished(() => bot.close().then(model.close));
  const { slack } = bot;
  expect((await fetch(`${bot.server.url}/health`)).status).toBe(200);

  const said = await slack.say({ text: '@skillhand give me statistics, then chart revenue by region', files: [sales] });
  expect(said.status).toBe(200);
  await bot.crash();

  const run = runIdOf(said.channel, said.ts);
  const answer = await slack.waitFor(() => bot.posts(run, 'answer')[0], { timeoutMs: 50_000 });
  expect(textOf(answer)).toMatch(/Revenue comes to 2,?300\.5[\s\S]*East.*1500\.5[\s\S]*West.*800/);
  expect(slack.uploads().map(({ bytes }) => bytes.subarray(1, 4).toString())).toEqual(['PNG']);

  // The CLI reaches the running bot through its data folder.
  const { steps } = (await cli(['project', 'status', run, '--json'], bot.env)).json();
  expect(steps.data_chart).toMatchObject({ needs: ['data_stats'], input: { y: 'revenue' } });
  // The receipt is a message of its own only if the skills were slow to start.
  expect(
    bot
      .posts(run)
      .map(({ metadata }) => metadata.event_payload.key)
      .join(),
  ).toMatch(/^(receipt,)?answer:1$/);

  const lines = bot.server.output().trim().split('\n').map(JSON.parse);
  const duringRun = lines.filter(({ msg }) => msg !== 'Skillhand is serving');
  expect(duringRun.map(({ msg }) => msg)).toContain('Skill called');
  expect(duringRun.filter((line) => line.run !== run)).toEqual([]);
});

test('a missing setting stops the start, with its name and the fix', async () => {
  const { status, stderr } = await cli(['serve']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/SLACK_BOT_TOKEN is not set\. Set it[\s\S]*SLACK_SIGNING_SECRET is not set/);
});
