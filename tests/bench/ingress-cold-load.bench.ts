/** How long a new process takes to load the ingress, against a bare Bolt handler that is bundled the same way. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { RELEASE_FILE } from '../../bot/homes/aws/release.ts';
import { packageRoot } from '../../bot/package-root.ts';
import { BUNDLE_OPTIONS, bundleFunction } from '../../lib/bundles.ts';
import { planStage } from '../../lib/plan.ts';

const ROUNDS = 15;
const TARGET = 1.5;

const BARE = `
  import { DynamoDBClient, PutItemCommand } from '@aws-sdk/client-dynamodb';
  import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
  import { App, AwsLambdaReceiver } from '@slack/bolt';
  const [dynamo, sfn] = [new DynamoDBClient(), new SFNClient()];
  const receiver = new AwsLambdaReceiver({ signingSecret: 'secret' });
  new App({ receiver, authorize: async () => ({ botToken: 'token' }) }).event('app_mention', async () => {
    await dynamo.send(new PutItemCommand({}));
    await sfn.send(new StartExecutionCommand({}));
  });
  export const handler = receiver.toHandler();`;

const LOAD = `
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  await import('./index.mjs');
  const { user, system } = process.cpuUsage(cpuBefore);
  console.log(JSON.stringify({ wall: performance.now() - startedAt, cpu: (user + system) / 1000 }));`;

function load(cwd: string): Record<'wall' | 'cpu', number> {
  const env = { AWS_REGION: 'us-east-1', SKILLHAND_RESOURCES: '{"stage":"bench","region":"us-east-1"}' };
  const args = ['--no-warnings', '--input-type=module', '--eval', LOAD];
  return JSON.parse(execFileSync(process.execPath, args, { cwd, env, encoding: 'utf8' }));
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

const scratch = mkdtempSync(join(tmpdir(), 'skillhand-bench-'));
try {
  const ingress = await bundleFunction('ingress', scratch);
  const { release } = await planStage({ stage: 'prod', dir: packageRoot(), hasVpc: false });
  writeFileSync(join(ingress, RELEASE_FILE), JSON.stringify(release));
  const bare = join(scratch, 'bare');
  await build({
    ...BUNDLE_OPTIONS,
    stdin: { contents: BARE, resolveDir: packageRoot() },
    entryNames: 'index',
    outdir: bare,
  });

  const rounds = Array.from({ length: ROUNDS }, () => ({ ours: load(ingress), theirs: load(bare) }));
  console.log(
    `Cold load on Node ${process.versions.node}, median of ${ROUNDS} alternating rounds (target: ${TARGET}x)`,
  );
  for (const clock of ['wall', 'cpu'] as const) {
    const ours = median(rounds.map((round) => round.ours[clock]));
    const theirs = median(rounds.map((round) => round.theirs[clock]));
    console.log(
      `  ${clock}: ingress ${ours.toFixed(0)} ms, bare Bolt ${theirs.toFixed(0)} ms, ${(ours / theirs).toFixed(2)}x`,
    );
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
