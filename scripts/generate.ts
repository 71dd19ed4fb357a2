/** Writes the JSON Schemas and the reference pages from the code. A test fails while they are out of date. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../bot/package-root.ts';
import { generatedFiles } from './reference/index.ts';
import { undescribedVariables } from './reference/variables.ts';

for (const [path, content] of Object.entries(await generatedFiles())) writeFileSync(join(packageRoot(), path), content);

const undescribed = undescribedVariables();
if (undescribed.length > 0) {
  console.error(`Describe these in scripts/reference/variables.ts, and run this again: ${undescribed.join(', ')}`);
  process.exitCode = 1;
}
