import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { DryRun } from '../engine/work/dry-run.ts';
import { UsageError } from '../errors.ts';
import { readSettings } from '../homes/local/settings.ts';
import { say } from '../language/line.ts';
import type { SavedRun } from '../operations/authoring.ts';
import { argumentLinesOf, factsOf, headingOf } from '../operations/dry-run-words.ts';
import { EXIT, paint, print, printJson } from './output.ts';

export async function writeSaved({ name, text, required }: SavedRun, json?: boolean): Promise<number> {
  const folder = join(readSettings(process.env).dir, 'templates');
  const file = join(folder, `${name}.yaml`);
  await mkdir(folder, { recursive: true });
  await writeFile(file, text, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new UsageError(`${file} is already there. Choose another --name.`) : error;
  });
  if (json) printJson({ name, file, required });
  else
    print(`Wrote ${relative('.', file)}.${required.length > 0 ? ` ${say('save.required', { names: required })}` : ''}`);
  return EXIT.ok;
}

/** It fails where the run would be refused, so that a script can check a template for someone. */
export function showDryRun(dry: DryRun, json?: boolean): number {
  const steps = dry.steps.map((step) =>
    [
      `${paint('bold', step.name)}  ${step.skill}`,
      factsOf(step).join(' · '),
      ...argumentLinesOf(step).map((line) => `  ${line}`),
    ]
      .filter(Boolean)
      .join('\n  '),
  );
  if (json) printJson(dry);
  else print([headingOf(dry).join('\n'), ...steps].join('\n\n'));
  return dry.refusal || dry.steps.some(({ refusal, runs }) => refusal && runs === 'yes') ? EXIT.failed : EXIT.ok;
}
