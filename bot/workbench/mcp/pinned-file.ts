import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import semver from 'semver';
import { Document, isMap, parseDocument } from 'yaml';
import { mismatches, withoutRefs } from '../../catalog/compile/schema-mismatches.ts';
import type { ToolDefinition } from '../../catalog/registry/source.ts';
import { UsageError } from '../../errors.ts';

const HEADING = ` yaml-language-server: $schema=../../../node_modules/skillhand/schemas/mcp.schema.json
 An MCP server, and its tools as they were imported. docs/mcp.md explains every field.
 Edit what you like beside each \`pinned\`: importing again keeps it.`;

type Entry = Record<string, unknown> & { version?: string; pinned?: ToolDefinition };

/** An mcp.yaml that is changed in place, so that the team's edits, comments and order stay. */
export class PinnedFile {
  readonly path: string;
  readonly isNew: boolean;
  readonly #document: Document;

  constructor(path: string) {
    this.path = path;
    this.isNew = !existsSync(path);
    this.#document = this.isNew ? new Document({}) : parseDocument(readFileSync(path, 'utf8'), { merge: true });
    if (this.isNew) this.#document.commentBefore = HEADING;
    const fault =
      this.#document.errors[0]?.message ?? (isMap(this.#document.contents) ? undefined : 'It holds no fields.');
    if (fault) throw new UsageError(`${path} cannot be read, so nothing was written. ${fault}`);
  }

  get fields(): Record<string, unknown> {
    return this.#document.toJS();
  }

  get tools(): Record<string, Entry> {
    return Object(this.fields.tools);
  }

  /** Undefined removes the field. */
  set(path: string[], value: unknown): void {
    if (value !== undefined)
      this.#document.setIn(path, this.#document.createNode(value, { aliasDuplicateObjects: false }));
    else if (this.#document.hasIn(path)) this.#document.deleteIn(path);
  }

  add(name: string, pinned: ToolDefinition): void {
    const isFirst = !isMap(this.#document.get('tools'));
    if (isFirst) this.set(['tools'], {});
    const key = this.#document.createNode(name);
    key.spaceBefore = !isFirst;
    this.#document.addIn(
      ['tools'],
      this.#document.createPair(key, { version: '1.0.0', pinned }, { aliasDuplicateObjects: false }),
    );
  }

  /** An approval binds a version, so none that was given for the old definition covers the new. */
  repin(name: string, { version = '1.0.0', pinned: older }: Entry, newer: ToolDefinition): string {
    const breaks = [
      mismatches(withoutRefs(older?.inputSchema ?? {}), withoutRefs(newer.inputSchema), 'input'),
      mismatches(withoutRefs(newer.outputSchema ?? {}), withoutRefs(older?.outputSchema ?? {}), 'output'),
    ];
    const next = semver.inc(version, breaks.flat().length > 0 ? 'major' : 'minor') ?? version;
    this.set(['tools', name, 'version'], next);
    this.set(['tools', name, 'pinned'], newer);
    return next;
  }

  /** A bot that is watching never sees half a file. */
  save(): void {
    const draft = `${this.path}~`;
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(draft, this.#document.toString({ lineWidth: 120 }));
    renameSync(draft, this.path);
  }
}
