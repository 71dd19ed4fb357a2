import type { Tool as McpTool } from '@modelcontextprotocol/server';
import { fileArity, type JsonSchema } from '../catalog/registry/json-schema.ts';
import { isTable } from '../catalog/registry/table-parameter.ts';
import type { Tool } from '../planner/planner.ts';

/** The hyphen keeps these apart from the tools of a domain named skillhand. */
export const FOLLOW = 'skillhand-follow_run';
export const CANCEL = 'skillhand-cancel_run';
export const UNDO = 'skillhand-undo_run';

/** How long a call waits for its run. On AWS the ingress has 20 seconds, a cold start included. */
export const WAIT_SECONDS = 12;

const EFFECTS = {
  none: '',
  reversible: 'It waits for approval in Slack, and can be undone.',
  irreversible: 'It waits for approval in Slack, and cannot be undone.',
};

export const RUN_TOOLS: McpTool[] = [
  {
    ...aboutRun(FOLLOW, 'Waits a while for a run that was waiting or running, and returns its result or its state.', {
      wait_seconds: { type: 'number', minimum: 0, maximum: WAIT_SECONDS, default: WAIT_SECONDS },
    }),
    annotations: { readOnlyHint: true },
  },
  aboutRun(CANCEL, 'Stops a run. What it has done stays.'),
  aboutRun(UNDO, 'Reverses a run that has ended, in a new run that waits for approval in Slack.'),
];

export function asMcpTool(name: string, { description, not_for: notFor, effect, input }: Tool): McpTool {
  const parameters = Object.entries(input.properties ?? {}).map(([key, schema]) => [key, forAgent(schema)]);
  return {
    name,
    description: [description, notFor && `Not for: ${notFor}`, EFFECTS[effect]].filter(Boolean).join(' '),
    inputSchema: { ...input, type: 'object', properties: Object.fromEntries(parameters) },
    annotations: { readOnlyHint: effect === 'none', destructiveHint: effect === 'irreversible' },
  };
}

/** A file is sent with the call, or named by its id in an earlier result. */
function forAgent(schema: JsonSchema): JsonSchema {
  const arity = fileArity(schema);
  if (!arity) return schema;
  if (arity === 'many') return { ...schema, items: forAgent(schema.items ?? {}) };
  const kinds = Array.isArray(schema['x-accept']) ? ` (${schema['x-accept'].join(', ')})` : '';
  const text = { type: 'string' };
  const file = {
    type: 'object',
    description: `A file${kinds}: its name with text or base64, or only the id of a file in an earlier result.`,
    properties: { name: text, text, base64: text, id: text },
  };
  const forms = isTable(schema)
    ? { anyOf: [file, { type: 'array', items: { type: 'object' }, description: 'Rows.' }] }
    : file;
  return { ...forms, description: [schema.description, file.description].filter(Boolean).join(' ') };
}

function aboutRun(name: string, description: string, more = {}): McpTool {
  const properties = { run: { type: 'string', description: "The run's id" }, ...more };
  return { name, description, inputSchema: { type: 'object', properties, required: ['run'] } };
}
