/** A child process. Imports each module named in its arguments, and sends one `Description` for each, in order. */
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../errors.ts';
import { declarationOf } from '../registry/declaration-of.ts';
import { ManifestError } from '../registry/manifest-error.ts';

export type Description =
  { declaration: Record<string, unknown> } | { fault: { field?: string; message: string; stack?: string } };

async function describe(path: string): Promise<Description> {
  try {
    const module = await import(pathToFileURL(path).href);
    return { declaration: declarationOf(module.default) };
  } catch (error) {
    if (error instanceof ManifestError) return { fault: { field: error.field, message: error.fix } };
    const stack = error instanceof Error ? error.stack : undefined;
    return { fault: { message: `failed while loading: ${messageOf(error)}`, stack } };
  }
}

process.on('disconnect', () => process.exit());
process.setSourceMapsEnabled(true);
for (const path of process.argv.slice(2)) {
  const description = await describe(path);
  await new Promise((sent) => process.send?.(description, sent));
}
process.exit();
