import { setFlagsFromString } from 'node:v8';
import { afterHandover } from '../../homes/local/handover.ts';
import type { Serving } from '../../homes/local/serve.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { cacheCompiledCode } from '../compiled-code.ts';
import { commandLog, serverLog } from '../logs.ts';
import { EXIT, paint, print } from '../output.ts';
import { firstSignal } from '../signals.ts';

// Where memory is plentiful, V8 lets garbage grow to three times what is live, and large results leave much of it.
setFlagsFromString('--heap-growing-percent=20');
// A burst also grows its space for young objects by about 100 MB, which makes the burst hardly quicker.
setFlagsFromString('--semi-space-growth-factor=1');

export async function dev(): Promise<number> {
  const settings = readSettings(process.env);
  cacheCompiledCode(settings.cacheDir);
  const { dev: start } = await import('../../workbench/dev.ts');
  return untilStopped(() => start({ settings, log: commandLog(settings.env, 'warn') }), greet);
}

function greet(serving: Serving): void {
  const { engine, modelName } = serving.bot;
  const { registry, templates } = engine.catalog();
  const countOn = (all: { lacks: string[] }[]): string =>
    `${all.filter(({ lacks }) => lacks.length === 0).length} of ${all.length}`;
  print(`Skillhand's playground is at ${paint('bold', serving.url)}`);
  print(
    `${countOn(registry.defaults())} skills and ${countOn(templates)} templates are on. Edits reload by themselves.`,
  );
  print(
    modelName
      ? `The planner uses ${modelName}.`
      : 'No model is set, so requests are matched by keywords. See SKILLHAND_MODEL.',
  );
}

export async function serve(): Promise<number> {
  const settings = readSettings(process.env);
  const log = serverLog(settings.env);
  cacheCompiledCode(settings.cacheDir);
  const { serve: start } = await import('../../homes/local/serve.ts');
  const mode = settings.env.SLACK_APP_TOKEN ? 'socket' : 'http';
  return untilStopped(
    () => start({ settings, log }),
    ({ url, bot }) => log.info({ url, mode, model: bot.modelName ?? null }, 'Skillhand is serving'),
  );
}

/** Serves until a signal comes. For a restore it stops, and then starts again on the restored data. */
async function untilStopped(start: () => Promise<Serving>, announce: (serving: Serving) => void): Promise<number> {
  let serving = await start();
  const signalled = firstSignal().then(() => undefined);
  for (;;) {
    announce(serving);
    const displacement = await Promise.race([signalled, serving.bot.displaced]);
    await serving.close();
    if (!displacement) return EXIT.ok;
    await displacement.over();
    serving = await afterHandover(start);
  }
}
