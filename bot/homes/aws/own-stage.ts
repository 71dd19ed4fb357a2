import { readFileSync } from 'node:fs';
import { pino } from 'pino';
import { RELEASE_FILE } from './release.ts';
import { Stage } from './stage.ts';

/** A JSON file that `cdk synth` put beside the function's bundle. */
export function readBundled<Value>(name: string): Value {
  return JSON.parse(readFileSync(new URL(name, import.meta.url), 'utf8'));
}

/** The stage that this function is a part of. */
export function ownStage(): Stage {
  // Lambda freezes the process once it has answered, so a line that was only buffered might never be written.
  const output = pino.destination({ fd: 1, sync: true });
  const log = pino({ base: { function: process.env.AWS_LAMBDA_FUNCTION_NAME } }, output);
  return new Stage(JSON.parse(process.env.SKILLHAND_RESOURCES ?? ''), readBundled(RELEASE_FILE), log);
}
