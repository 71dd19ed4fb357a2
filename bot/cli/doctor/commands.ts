import type { Command } from 'commander';
import { examples, exitWith, withJson } from '../options.ts';
import { EXIT, paint, print, printJson } from '../output.ts';
import { Examination, type Finding } from './examination.ts';

const COLOURS = { ok: 'green', note: 'yellow', failed: 'red' } as const;
const STATUS_WIDTH = 8;
const CHECK_WIDTH = 15;

export function addDoctor(program: Command): void {
  withJson(program.command('doctor'))
    .description('check each link, from Node to each skill, and say how to mend what fails')
    .option('--stage <name>', 'check a stage on AWS, and what it takes to deploy it')
    .addHelpText('after', examples('doctor', 'doctor --stage prod'))
    .action(exitWith(doctor));
}

async function doctor({ stage, json }: { stage?: string; json?: boolean }): Promise<number> {
  const examination = new Examination(json ? () => {} : show);
  if (stage === undefined) await (await import('./examine-machine.ts')).examineMachine(examination);
  else await (await import('./examine-stage.ts')).examineStage(examination, stage);

  const { findings } = examination;
  const failures = findings.filter(({ status }) => status === 'failed').length;
  if (json) printJson({ version: 1, ok: failures === 0, findings });
  else print(failures === 0 ? '\nNo check failed.' : `\nFailed: ${failures}.`);
  return failures === 0 ? EXIT.ok : EXIT.failed;
}

function show({ status, check, message }: Finding): void {
  const aligned = message.replaceAll('\n', `\n${' '.repeat(STATUS_WIDTH + CHECK_WIDTH)}`);
  print(`${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${check.padEnd(CHECK_WIDTH)}${aligned}`);
}
