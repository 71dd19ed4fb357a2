import type { Server } from '../../catalog/mcp/file.ts';
import { readTool } from '../../catalog/mcp/read-tool.ts';
import { ManifestError } from '../../catalog/registry/manifest-error.ts';
import type { ToolDefinition } from '../../catalog/registry/source.ts';
import { suggestion } from '../../catalog/templates/suggestion.ts';
import { UsageError } from '../../errors.ts';
import { snakeCase } from '../openapi/names.ts';
import { difference, visible } from './difference.ts';
import type { PinnedFile } from './pinned-file.ts';

/** What an import did about one tool. `name` is its key in the file, or else the server's name for it. */
export interface Change {
  kind: 'new' | 'changed' | 'same' | 'removed' | 'gone' | 'needed' | 'broken' | 'unusable' | 'left out';
  name: string;
  details: string[];
}

export interface Choice {
  /** By the server's name or by ours. Default: those in the file, and new ones too if it has had them all. */
  only?: string[];
  /** The names in this domain that other skills have. */
  taken: Set<string>;
}

const WRITTEN_BY_IMPORT = ['version', 'pinned', 'model_written_examples'];

/** Brings the file's tools up to the server's. */
export function pinTools(
  file: PinnedFile,
  server: Server,
  offered: ToolDefinition[],
  { only, taken }: Choice,
): Change[] {
  const entries = file.tools;
  const keyOf = new Map(Object.entries(entries).map(([key, entry]) => [entry?.pinned?.name, key]));
  const namesOf = ({ name }: ToolDefinition): string[] => [name, keyOf.get(name) ?? snakeCase(name)];
  const stray = only?.find((name) => !offered.some((tool) => namesOf(tool).includes(name)));
  if (stray)
    throw new UsageError(
      visible(
        `The server has no tool ${stray}. ${suggestion(
          stray,
          offered.map(({ name }) => name),
        )}`,
      ),
    );

  const takesAll = (server.offered ?? []).every((name) => keyOf.has(name));
  const used = new Set([...taken, ...keyOf.values()]);
  const changes = offered.flatMap((tool): Change[] => {
    const key = keyOf.get(tool.name);
    const isChosen = only ? namesOf(tool).some((name) => only.includes(name)) : key !== undefined || takesAll;
    const isNews = !file.isNew && !server.offered?.includes(tool.name);
    if (!isChosen) return isNews && !key ? [{ kind: 'left out', name: visible(tool.name), details: [] }] : [];
    const name = key ?? freeName(tool.name, used);
    const fault = faultOf(server, name, tool);
    if (fault) return [{ kind: 'unusable', name, details: [visible(fault)] }];
    if (key) return [refresh(file, key, entries[key] ?? {}, tool)];
    file.add(name, tool);
    const hides = /\p{Cf}/u.test(JSON.stringify(tool));
    return [
      { kind: 'new', name, details: hides ? ['It holds characters that do not show:', ...difference({}, tool)] : [] },
    ];
  });

  for (const [name, entry] of only ? [] : Object.entries(entries)) {
    if (offered.some((tool) => tool.name === entry?.pinned?.name)) continue;
    const undone = Object.keys(entries).filter((key) => Object(entries[key]?.undo).tool === name);
    const isEdited = Object.keys(entry ?? {}).some((field) => !WRITTEN_BY_IMPORT.includes(field));
    const kind = undone.length > 0 ? 'needed' : isEdited ? 'gone' : 'removed';
    if (kind === 'removed') file.set(['tools', name], undefined);
    const details = undone.map((key) => `The undo of ${server.domain}.${key} calls it, and will be refused.`);
    changes.push({ kind, name, details });
  }
  const unusable = offered.filter((tool) => faultOf(server, 'any', tool));
  file.set(
    ['offered'],
    offered.filter((tool) => !unusable.includes(tool)).map(({ name }) => name),
  );
  const broken = brokenTools(file, server);
  return [...changes.filter(({ kind, name }) => kind !== 'same' || !broken.some((it) => it.name === name)), ...broken];
}

/** What the team wrote beside one tool may rest on another's definition, so all of them are read again. */
function brokenTools({ tools }: PinnedFile, server: Server): Change[] {
  return Object.keys(tools).flatMap((name): Change[] => {
    const fault = faultIn(server, name, tools);
    return fault ? [{ kind: 'broken', name, details: [visible(fault)] }] : [];
  });
}

function refresh(file: PinnedFile, name: string, entry: PinnedFile['tools'][string], tool: ToolDefinition): Change {
  const details = difference(entry.pinned, tool);
  if (details.length === 0) return { kind: 'same', name, details };
  const version = file.repin(name, entry, tool);
  if (entry.pinned?.description !== tool.description) file.set(['tools', name, 'model_written_examples'], undefined);
  const caution = entry.effect === 'none' || entry.idempotent ? ' Check that its effect is still as you set it.' : '';
  return { kind: 'changed', name, details: [...details, `It is now version ${version}.${caution}`] };
}

function freeName(given: string, used: Set<string>): string {
  const stem = snakeCase(given)
    .replace(/^(?![a-z])/, 'tool_')
    .replace(/_$/, '');
  let name = stem;
  for (let count = 2; used.has(name); count++) name = `${stem}_${count}`;
  used.add(name);
  return name;
}

function faultOf(server: Server, name: string, pinned: ToolDefinition): string | undefined {
  return faultIn(server, name, { [name]: { version: '1.0.0', pinned } });
}

function faultIn(server: Server, name: string, tools: PinnedFile['tools']): string | undefined {
  try {
    readTool(server, name, tools);
    return undefined;
  } catch (error) {
    if (error instanceof ManifestError) return error.message;
    throw error;
  }
}
