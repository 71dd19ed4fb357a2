import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Worker as Thread } from 'node:worker_threads';
import type { Call } from 'skillhand/skill';
import Tesseract from 'tesseract.js';

const LANGUAGES = ['eng', 'chi_sim'];

/** tesseract.js exposes its thread but leaves it out of its types. */
type Engine = Tesseract.Worker & { worker: Thread };

const CHINESE = String.raw`[\p{Script=Han}\u3001-\u303f\uff01-\uff5e]`;
const SPACE_IN_CHINESE = new RegExp(`(?<=${CHINESE}) (?=${CHINESE})`, 'gu');

/** The engine puts a space between Chinese characters. */
export function closeUpChinese(text: string): string {
  return text.replace(SPACE_IN_CHINESE, '');
}

/** Starting takes longer than reading a screenshot, so one engine serves every call to this process. */
let warm: Promise<Engine> | undefined;

/** On paper, the engine must straighten the page, and set aside its rules and pictures. */
const LAYOUTS = { screen: {}, paper: { rotateAuto: true, tessedit_pageseg_mode: Tesseract.PSM.SINGLE_COLUMN } };

export async function recognize(png: Buffer, layout: keyof typeof LAYOUTS, call: Call): Promise<Tesseract.Line[]> {
  let engine: Engine | undefined;
  try {
    engine = await readyEngine();
    engine.worker.ref();
    const { data } = await Promise.race([
      engine.recognize(png, LAYOUTS[layout], { blocks: true }),
      aborted(call.signal),
    ]);
    engine.worker.unref();
    return (data.blocks ?? []).flatMap((block) => block.paragraphs).flatMap((paragraph) => paragraph.lines);
  } catch (error) {
    // A failed or overdue engine must not hold up the next call.
    warm = undefined;
    await engine?.terminate();
    throw error;
  }
}

export function readyEngine(): Promise<Engine> {
  warm ??= mkdtemp(join(tmpdir(), 'skillhand-ocr-'))
    .then((folder) => start(folder).finally(() => rm(folder, { recursive: true })))
    .catch((error: unknown) => {
      warm = undefined;
      throw error;
    });
  return warm;
}

/** The engine takes one folder for all languages, and each comes in a package of its own. */
async function start(langPath: string): Promise<Engine> {
  const { resolve } = createRequire(import.meta.url);
  for (const language of LANGUAGES) {
    const name = `${language}.traineddata.gz`;
    await copyFile(resolve(`@tesseract.js-data/${language}/4.0.0_best_int/${name}`), join(langPath, name));
  }
  // A failure to load reaches only `errorHandler`: createWorker's own promise would never settle.
  const engine = await new Promise<Tesseract.Worker>((ready, errorHandler) => {
    const options = { langPath, cacheMethod: 'none', errorHandler };
    Tesseract.createWorker(LANGUAGES, Tesseract.OEM.LSTM_ONLY, options).then(ready, errorHandler);
  });
  await engine.setParameters({ user_defined_dpi: '200', debug_file: '/dev/null' });
  return engine as Engine;
}

function aborted(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
  });
}
