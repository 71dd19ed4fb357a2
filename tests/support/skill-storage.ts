import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type RunSkillOptions, runSkill } from 'skillhand/testing';
import { afterAll, onTestFinished } from 'vitest';

function storing(atEnd: (remove: () => void) => void): typeof runSkill {
  const storageDir = mkdtempSync(join(tmpdir(), 'skillhand-test-'));
  atEnd(() => rmSync(storageDir, { recursive: true, force: true }));
  return (skill, input, options?: RunSkillOptions) => runSkill(skill, input, { storageDir, ...options });
}

/** A `runSkill` whose calls share one storage folder for the length of the current test. */
export const withStorage = () => storing(onTestFinished);

/** The same, for the tests of a file. Call it at the top level. */
export const sharedStorage = () => storing(afterAll);
