import { resolve } from 'node:path';
import { backUp } from '../../homes/local/backup/backup.ts';
import { restore as restoreFrom } from '../../homes/local/backup/restore.ts';
import { salvage as salvageFolder } from '../../homes/local/backup/salvage.ts';
import type { SetBack } from '../../homes/local/backup/set-back.ts';
import { listed } from '../../homes/local/data-folder.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { EXIT, print, printJson } from '../output.ts';

interface Options {
  json?: boolean;
}

export async function backup(file: string, options: Options): Promise<number> {
  const settings = readSettings(process.env);
  const made = await backUp(settings, resolve(file));
  return report(options, made, [
    `Backed up ${settings.dataDir} to ${made.file} (${made.bytes.toLocaleString('en-US')} bytes).`,
    made.has_key
      ? 'It holds the journal key and all that people stored, so keep it as safe as the data folder.'
      : 'It does not hold SKILLHAND_JOURNAL_KEY. Keep that too: a restore needs it.',
  ]);
}

export async function restore(file: string, options: Options): Promise<number> {
  const settings = readSettings(process.env);
  const restored = await restoreFrom(settings, resolve(file));
  return report(options, restored, [
    `Restored ${settings.dataDir} from ${resolve(file)}.`,
    restored.set_aside && `What was there is in ${restored.set_aside}. Delete it once you no longer need it.`,
    ...aftermath(restored),
    'Revocations and erasures since the backup are undone. Make them again.',
  ]);
}

export async function salvage(options: Options): Promise<number> {
  const settings = readSettings(process.env);
  const salvaged = await salvageFolder(settings);
  if (!salvaged) return report(options, { damage: [] }, [`${settings.dataDir} is whole. Nothing was changed.`]);
  return report(options, salvaged, [
    `${settings.dataDir} can be used again, with whatever loss this caused:`,
    ...listed(salvaged.damage),
    `The store as it was is in ${salvaged.set_aside}. Delete it once you no longer need it.`,
    ...aftermath(salvaged),
    '`skillhand audit verify` names the runs that were hurt. Check recent revocations and erasures too.',
  ]);
}

function aftermath({ open_runs: runs, schedules }: SetBack): (string | false)[] {
  return [
    runs.length > 0 && `These runs were open, and will ask a person before each effect: ${runs.join(', ')}.`,
    schedules > 0 && 'Schedules go on from their next time, and make up for none that has passed.',
  ];
}

function report({ json }: Options, result: object, lines: (string | false | undefined)[]): number {
  if (json) printJson(result);
  else print(lines.filter(Boolean).join('\n'));
  return EXIT.ok;
}
