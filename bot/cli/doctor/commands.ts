import { constants } from 'node:os';
import type { Command } from 'commander';
import { UsageError } from '../../errors.ts';
import { examples, exitWith, withJson } from '../options.ts';
import { EXIT, paint, print, printJson, tell } from '../output.ts';
import { Examination, type Finding } from './examination.ts';

const COLOURS = { ok: 'green', note: 'yellow', failed: 'red' } as const;
const STATUS_WIDTH = 8;
const CHECK_WIDTH = 15;

export function addDoctor(program: Command): void {
  withJson(program.command('doctor'))
    .description('check each link, from Node to each skill, and say how to mend what fails')
    .option('--stage <name>', 'check a stage on AWS, and what it takes to deploy it')
    .option('--live', 'also run the real path in a Slack channel, and then delete what was posted')
    .option('--channel <channel>', 'with --live: the name or id of a channel that the bot is in')
    .option('-y, --yes', 'with --live: do not ask first')
    .addHelpText('after', examples('doctor', 'doctor --stage prod', 'doctor --live --channel bot-test'))
    .action(exitWith(doctor));
}

interface Flags {
  stage?: string;
  json?: boolean;
  live?: boolean;
  channel?: string;
  yes?: boolean;
}

async function doctor({ stage, json, live, channel: given, yes }: Flags): Promise<number> {
  const channel = given?.trim();
  if (live && !channel) throw new UsageError('--live posts in Slack. Say where, with --channel NAME or --channel ID.');
  if (!live && given !== undefined) throw new UsageError('--channel is for --live. Add that, or leave it out.');
  if (channel && !yes && !(await (await import('./live/consent.ts')).agreesToLive(channel, stage))) {
    tell('Nothing was done.');
    return EXIT.failed;
  }

  const examination = new Examination(json ? () => {} : show);
  const canGoOn =
    stage === undefined
      ? await (await import('./examine-machine.ts')).examineMachine(examination)
      : await (await import('./examine-stage.ts')).examineStage(examination, stage);
  let signal: NodeJS.Signals | undefined;
  if (channel && !canGoOn) examination.skip('Live');
  else if (channel)
    signal = await (await import('./live/examine-live.ts')).examineLive(examination, channel, stage !== undefined);

  const { findings } = examination;
  const failures = findings.filter(({ status }) => status === 'failed').length;
  if (json) printJson({ version: 1, ok: failures === 0, findings });
  else print(failures === 0 ? '\nNo check failed.' : `\nFailed: ${failures}.`);
  if (signal) return 128 + constants.signals[signal];
  return failures === 0 ? EXIT.ok : EXIT.failed;
}

function show({ status, check, message }: Finding): void {
  const aligned = message.replaceAll('\n', `\n${' '.repeat(STATUS_WIDTH + CHECK_WIDTH)}`);
  print(`${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${check.padEnd(CHECK_WIDTH)}${aligned}`);
}
