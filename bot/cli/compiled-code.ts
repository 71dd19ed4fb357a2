import Module from 'node:module';
import { join } from 'node:path';

/** From Node 22, the next start need not compile the modules that are imported after this. */
export function cacheCompiledCode(cacheDir: string): void {
  Reflect.get(Module, 'enableCompileCache')?.(join(cacheDir, 'compiled-code'));
}
