import { isRecord } from '../../is-record.ts';
import { startOf } from '../../shorten.ts';
import { placesIn } from '../declared/check-references.ts';
import { referencesIn } from '../declared/placeholders.ts';
import { formsOf, type JsonSchema, mapSubschemas } from '../registry/json-schema.ts';
import type { Manifest } from '../registry/manifest.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { parseField } from '../registry/parse-field.ts';
import type { PinnedTool } from '../registry/source.ts';
import { toManifest } from '../registry/to-manifest.ts';
import { type Server, type ToolFields, toolSchema } from './file.ts';

/** Azure refuses a longer one. The rest goes to the planner as the runbook. */
const MAX_DESCRIPTION_LENGTH = 900;

/** One of the file's `tools` as an ordinary skill. Throws a `ManifestError`, whose field is within the tool. */
export function readTool(
  server: Server,
  name: string,
  tools: Record<string, unknown>,
): { manifest: Manifest; tool: PinnedTool } {
  const fields = parseField('', toolSchema, tools[name], 'mcp');
  const { pinned, undo, model_written_examples, ...own } = fields;
  const hints = (server.trust_hints && pinned.annotations) || {};
  const effect = own.effect ?? (undo ? 'reversible' : hints.readOnlyHint === true ? 'none' : 'irreversible');
  if ((effect === 'reversible') !== Boolean(undo)) {
    throw new ManifestError('effect', undo ? 'must be reversible, as the tool has an undo.' : 'needs an undo.');
  }
  const idempotent = own.idempotent ?? hints.idempotentHint === true;
  const described = pinned.description?.trim() || pinned.title || pinned.name;
  const manifest = toManifest(server.domain, name, {
    display_name: pinned.title || undefined,
    description: startOf(described, MAX_DESCRIPTION_LENGTH),
    runbook: described.length > MAX_DESCRIPTION_LENGTH ? described : undefined,
    permission: server.permission,
    max_retries: effect === 'none' || idempotent ? 1 : 0,
    ...own,
    ...{ effect, idempotent, uses: server.uses, requires: server.requires, memory_mb: server.memory_mb },
    destinations: own.destinations ?? addressesIn(pinned.inputSchema),
    examples: [...own.examples, ...model_written_examples],
    input: ownDialect(pinned.inputSchema, '#'),
    output: outputOf(pinned.outputSchema),
  });
  return { manifest, tool: { definition: pinned, undo: undo && undoOf(undo, manifest, tools) } };
}

/** Even a read can carry data out in an address that the model composed. */
function addressesIn({ properties = {} }: JsonSchema): string[] {
  const isAddress = (schema: unknown): boolean =>
    formsOf(Object(schema)).some(({ format }) => /^(uri|url|email)$/.test(format ?? ''));
  return Object.keys(properties).filter(
    (name) =>
      /(^|_)ur[li]s?$|Ur[li]s?$|URL/.test(name) || isAddress(properties[name]) || isAddress(properties[name]?.items),
  );
}

function outputOf(structured: JsonSchema | undefined): JsonSchema {
  const result = structured ? ownDialect(structured, '#/properties/result') : {};
  return {
    type: 'object',
    properties: {
      text: { type: 'string', description: 'What the tool said.' },
      result: { description: 'Its structured result, or its text if that is JSON.', ...result },
      files: { type: 'array', items: { type: 'file' }, description: 'Its images, sounds and other files.' },
    },
    required: ['text', 'files', ...(structured ? ['result'] : [])],
  };
}

/** A server's schema as draft 2020-12 placed at `root`, without the marks that mean something to Skillhand alone, or to that server alone. */
function ownDialect(
  { $schema: _draft, $id: _id, 'x-mcp-header': _header, ...given }: JsonSchema,
  root: string,
): JsonSchema {
  const { items, additionalItems, format, $ref, ...schema } = mapSubschemas(given, (inner) => ownDialect(inner, root));
  const listed = Array.isArray(items) ? { prefixItems: items, items: additionalItems } : { items };
  const ref = typeof $ref === 'string' ? $ref.replace(/^#(?=\/|$)/, root) : $ref;
  const changed = { ...listed, format: format === 'file' ? undefined : format, $ref: ref };
  if (schema.type === 'file' || schema.type === 'table') schema.type = 'string';
  return { ...schema, ...Object.fromEntries(Object.entries(changed).filter(([, value]) => value !== undefined)) };
}

function undoOf(
  { tool, input }: NonNullable<ToolFields['undo']>,
  manifest: Manifest,
  tools: Record<string, unknown>,
): PinnedTool['undo'] {
  const other =
    Object.hasOwn(tools, tool) && isRecord(tools[tool]) && toolSchema.shape.pinned.safeParse(tools[tool].pinned).data;
  if (!other)
    throw new ManifestError('undo.tool', `must be one of this file's tools: ${Object.keys(tools).join(', ')}.`);

  const parameters = Object.keys(manifest.input.properties ?? {});
  for (const { field, text } of placesIn('undo.input', input)) {
    const isKnown = (it: string): boolean =>
      /^output\.(text$|result\b)/.test(it) || parameters.includes(it.replace(/\..*/, ''));
    const stray = referencesIn(text).find((it) => !isKnown(it));
    const known = [...parameters, 'output.text', 'output.result.NAME'].join(', ');
    if (stray) throw new ManifestError(field, `{{ ${stray} }} is not known here. Use one of: ${known}.`);
  }
  const given = input ? Object.keys(input) : parameters;
  const { required, properties, additionalProperties } = other.inputSchema as JsonSchema;
  const missing = required?.find((name) => !given.includes(name));
  if (missing) throw new ManifestError('undo.input', `must give ${missing}, which ${tool} requires.`);
  const taken = Object.keys(properties ?? {});
  const surplus = input && taken.length > 0 && !additionalProperties && given.find((name) => !taken.includes(name));
  if (surplus) throw new ManifestError('undo.input', `gives ${surplus}, but ${tool} takes only ${taken.join(', ')}.`);
  return { definition: other, input };
}
