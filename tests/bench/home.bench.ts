// How long the App Home takes to open as runs pile up, against the fake Slack and the local store.
import { indexRows } from '../../bot/engine/record/run-index.ts';
import { startTestBot } from '../../bot/workbench/testing/index.ts';
import { probeFolder } from '../support/probes.ts';

const folder = probeFolder();
const bot = await startTestBot({ dir: folder.dir, env: folder.env });

async function medianMs() {
  const times: number[] = [];
  for (let round = 0; round < 5; round++) {
    const startedAt = performance.now();
    await bot.slack.openHome('member');
    times.push(performance.now() - startedAt);
  }
  return times.sort((a, b) => a - b)[2] ?? 0;
}

const emptyMs = await medianMs();
const report = async (state: string) => {
  const ms = await medianMs();
  console.log(`${state}: ${ms.toFixed(0)} ms, ${(ms / emptyMs).toFixed(1)}x an empty bot's ${emptyMs.toFixed(0)} ms`);
};

const ended = Array.from({ length: 5_000 }, (_, index) =>
  indexRows({
    ...{ id: `r${String(index).padStart(16, '0')}`, status: 'completed', title: 'probe.read', skills: [] },
    ...{ user: 'U0MEMBER', channel: 'C0GENERAL', requested_at: new Date(index).toISOString() },
  }),
);
await bot.local.engine.state.putAll(ended.flat());
await report('5,000 ended runs in the index');

for (let count = 1; count <= 400; count++) {
  await bot.command('/skill run probe.write');
  if (count !== 40 && count !== 400) continue;
  await bot.local.driver.idle();
  await report(`and ${count} open runs`);
}
await bot.close();
folder.remove();
