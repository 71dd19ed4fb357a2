/** The rows of the peer benchmark. Each time runs from sending the signed mention to the answer's arrival in Slack. */

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { startFakeSlack, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { writeReply } from '../../bot/workbench/testing/model-reply.ts';
import { startScriptedModel } from '../../bot/workbench/testing/scripted-model.ts';
import { against, median, timeMs } from './figures.ts';
import { eveSide, type Side, skillhandSide } from './peer-sides.ts';

const [installed = '', cache = '', ...chosen] = process.argv.slice(2);
const PATIENCE_MS = 120_000;

const slack = await startFakeSlack({ ackTimeoutMs: PATIENCE_MS });
const users = Array.from({ length: 20 }, (_, index) => slack.addUser({ name: `user${index}` }).id);
slack.workspace.channel('general').members.push(...users);

const model = await startScriptedModel((request) => {
  model.requests.length = 0;
  const { messages, results, body } = request;
  const [, word, calls] = /(word\d+x(\d))/.exec(messages.map(({ text }) => text).join('\n')) ?? [];
  const call = { skill: 'echo', input: { text: `${word} ${results.length}` } };
  const reply = results.length < Number(calls) ? { calls: [call] } : { text: `Done with ${word}.` };
  return body.stream ? asStream(writeReply(request, reply, results.length)) : reply;
});

/** eve asks for a stream, and gets the whole completion as one chunk. */
function asStream({ choices: [{ message, finish_reason }], usage }) {
  const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
  const chunk = JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage });
  return { body: `data: ${chunk}\n\ndata: [DONE]\n\n`, headers: { 'content-type': 'text/event-stream' } };
}

const awaited = new Map<string, () => void>();
slack.workspace.on('post', (message) => awaited.get(/Done with (\w+)/.exec(textOf(message))?.[1] ?? '')?.());

let sent = 0;
async function ask(side: Side, calls = 1, user = users[0]): Promise<number> {
  const word = `word${++sent}x${calls}`;
  slack.connect(side.url);
  const answered = new Promise<void>((resolve, reject) => {
    awaited.set(word, resolve);
    setTimeout(reject, PATIENCE_MS, new Error(`${side.name} did not answer ${word}.`)).unref();
  });
  const text = `@skillhand please repeat ${word} back to me`;
  return timeMs(() => Promise.race([answered, slack.say({ user, text }).then(() => answered)]));
}

/** Medians, with the sides taking turns. Each gets a moment to finish its bookkeeping before the other's turn. */
async function inTurn(rounds: number, measure: (side: Side) => Promise<number>, restMs = 150): Promise<number[]> {
  const figures = sides.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, side] of sides.entries()) {
      figures[index].push(await measure(side));
      await sleep(restMs);
    }
  }
  return figures.map(median);
}

function report(title: string, [ours, theirs]: number[], target: number, unit = 'ms') {
  console.log(`${title}: ${ours.toFixed(0)} against ${theirs.toFixed(0)} ${unit}, ${against(ours / theirs, target)}`);
}

const ROWS = {
  one: async () => report('Mention to answer, one call', await inTurn(40, ask), 0.5),
  eight: async () => report('Eight serial calls', await inTurn(15, (side) => ask(side, 8)), 0.5),
  async slow() {
    slack.settings.latencyMs = 100;
    report('One call, with 100 ms for each Slack request', await inTurn(11, ask, 600), 0.4);
    slack.settings.latencyMs = 0;
  },
  async idle() {
    await sleep(130_000);
    report('One call after two idle minutes', await inTurn(1, ask), 1);
  },
  async burst() {
    const limit = pLimit(20);
    const burst = (side: Side) =>
      timeMs(() =>
        Promise.all(Array.from({ length: 200 }, (_, index) => limit(ask, side, 1, users[index % users.length]))),
      );
    report('Time for 200 requests, 20 at a time', await inTurn(1, burst, 2_000), 0.5);
    report('Memory after them', await inTurn(1, async (side) => side.memoryMb()), 0.8, 'MB');
  },
  async start() {
    for (const side of sides) await side.stop();
    const firstAnswer = (side: Side) => timeMs(() => side.start().then(() => ask(side))).finally(side.stop);
    report('Start to first answer', await inTurn(5, firstAnswer), 1);
  },
};

const scratch = mkdtempSync(join(tmpdir(), 'skillhand-bench-'));
const env = {
  PATH: process.env.PATH,
  HOME: scratch,
  SLACK_API_URL: slack.apiUrl,
  SLACK_BOT_TOKEN: slack.botToken,
  SLACK_SIGNING_SECRET: slack.signingSecret,
  OPENAI_BASE_URL: model.url,
  SKILLHAND_EMBEDDINGS: process.env.SKILLHAND_EMBEDDINGS,
};
const sides = [skillhandSide(scratch, cache, env), eveSide(installed, env)];
try {
  for (const side of sides) await side.start();
  await inTurn(20, ask, 400);
  for (const [name, row] of Object.entries(ROWS)) if (chosen.length === 0 || chosen.includes(name)) await row();
} finally {
  await Promise.all([...sides.map((side) => side.stop()), slack.close(), model.close()]);
  rmSync(scratch, { recursive: true, force: true });
}
