/** Writes the JSON Schemas, the reference pages and the embedder's kernels. A test fails while they are out of date. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../bot/package-root.ts';
import { compiledKernels } from './kernels.ts';
import { generatedFiles } from './reference/index.ts';
import { undescribedVariables } from './reference/variables.ts';

const files = { ...(await generatedFiles()), ...(await compiledKernels()) };
for (const [path, content] of Object.entries(files)) writeFileSync(join(packageRoot(), path), content);

const undescribed = undescribedVariables();
if (undescribed.length > 0) {
  console.error(`Describe these in scripts/reference/variables.ts, and run this again: ${undescribed.join(', ')}`);
  process.exitCode = 1;
}
