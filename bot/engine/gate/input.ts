import { validate } from '../../catalog/arguments/validate.ts';
import { type UndoCall, undoCallOf } from '../../catalog/mcp/undo-call.ts';
import { type Input, withDefaults } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import { asTables } from '../../catalog/registry/table-parameter.ts';
import { type Opened, openCredentials, sealCredentials } from '../secrets/credentials.ts';
import { isSealed, openValue, sealValue, withoutSealed } from '../secrets/sealed.ts';
import type { Dispatch } from './dispatch-call.ts';

/**
 * The input as it is checked, approved and journalled. Defaults are filled in, so that rules and people see them.
 * A null that the parameter does not take counts as absent, which is how a skipped step's output reads.
 */
export function completeInput(
  manifest: Manifest,
  given: Input,
  key: string,
  { run, user }: { run: string; user: string },
): Input {
  const parameters = Object.entries(manifest.input.properties ?? {});
  const stated = { ...given };
  for (const [name] of parameters) if (stated[name] === null && !takesNull(manifest, name)) delete stated[name];
  const input = withDefaults(manifest.input, stated);
  for (const [name, schema] of parameters) if (name in input) input[name] = asTables(schema, input[name]);
  for (const name of manifest.sensitive) if (name in input) input[name] = sealValue(key, run, input[name]);
  return sealCredentials(key, user, input);
}

/** What an MCP undo will send, to be shown and recorded. */
export function shownUndoCall(skill: Skill, call: Dispatch): UndoCall | undefined {
  const made = undoOf(skill, call);
  return made instanceof Error ? undefined : made;
}

/** Why an MCP undo cannot be made, so that nobody is asked to approve it. */
export function faultOfUndo(skill: Skill, call: Dispatch): string | undefined {
  const made = undoOf(skill, call);
  return made instanceof Error
    ? `${made.message} An operator must mend undo.input of ${skill.manifest.id}.`
    : undefined;
}

function undoOf({ source }: Skill, { undoes, input, output }: Dispatch): ReturnType<typeof undoCallOf> {
  return undoes === undefined ? undefined : undoCallOf(source, withoutSealed(input), withoutSealed(output));
}

/** What the skill gets. An undo, which an admin may ask for, only repeats what its original was allowed to open. */
export function openCall(
  manifest: Manifest,
  call: Dispatch,
  key: string,
): Opened<Pick<Dispatch, 'input' | 'output' | 'handle' | 'answers'>> | undefined {
  const { op, user, output, handle, answers } = call;
  // Answers are new with each poll, so they must be the requester's own whatever the op.
  if (answers && !openCredentials(key, user, answers)) return undefined;
  const input = openInput(manifest, call.input, key);
  return openCredentials(key, op === 'run' ? user : undefined, { input, output, handle, answers });
}

/** Only a parameter that the skill declares sensitive is ever opened. */
function openInput(manifest: Manifest, input: Input, key: string): Input {
  const opened = { ...input };
  for (const name of manifest.sensitive) if (isSealed(input[name])) opened[name] = openValue(key, input[name]);
  return opened;
}

function takesNull(manifest: Manifest, name: string): boolean {
  return !validate(manifest.input, { [name]: null }).some(({ field }) => field === name);
}
