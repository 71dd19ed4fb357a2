import { expect, test } from 'vitest';
import { checkManifest } from '../../bot/catalog/registry/manifest-checks.ts';
import { builtinSkills, standInsBeside } from '../../bot/homes/builtins.ts';

test("every built-in skill passes the checks that a team's own must, which the bot does not repeat as it starts", () => {
  const has = { workspace: true, model: true };
  const all = [...builtinSkills(has), ...standInsBeside([], has)];
  expect(all.length).toBeGreaterThan(30);
  for (const { manifest } of all) expect(() => checkManifest(manifest), manifest.id).not.toThrow();
});
