import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { main as compile } from 'assemblyscript/asc';
import { packageRoot } from '../bot/package-root.ts';

const FOLDER = 'bot/planner/embeddings/encoder/kernels';

/** The embedder's WebAssembly, by its path. It is kept as a module, so that every build and bundle carries it. */
export async function compiledKernels(): Promise<Record<string, string>> {
  let wasm = '';
  const flags = '--outFile out.wasm -O3 --enable simd --runtime stub --noAssert --use abort='.split(' ');
  const { error, stderr } = await compile(['index.ts', ...flags], {
    // The compiler knows only `.ts`, which would have TypeScript's own tools read these files.
    readFile: (name) =>
      name.endsWith('.ts') ? readFileSync(join(packageRoot(), FOLDER, `${basename(name, '.ts')}.as`), 'utf8') : null,
    writeFile(_, contents) {
      wasm = Buffer.from(contents).toString('base64');
    },
  });
  if (error) throw new Error(`The kernels did not compile:\n${stderr.toString()}`);
  const note = '// `npm run generate` compiles this from the .as files beside it.';
  return { [`${FOLDER}/compiled.ts`]: `${note}\nexport const KERNELS_WASM: string =\n  '${wasm}';\n` };
}
