import type { JsonSchema } from '../catalog/registry/json-schema.ts';
import { isTable } from '../catalog/registry/table-parameter.ts';
import { say } from '../language/line.ts';
import type { FunctionTool } from './model/model.ts';
import { AFTER, ASK, type FunctionNames, READ, SEARCH, WITHDRAW } from './names.ts';
import type { Brief, Tool } from './planner.ts';

const described = new WeakMap<Tool, Omit<FunctionTool, 'name'>>();

export function asFunction(tool: Tool, names: FunctionNames): FunctionTool {
  const description = described.get(tool) ?? describe(tool);
  described.set(tool, description);
  return { name: names.of(tool), ...description };
}

function describe(tool: Tool): Omit<FunctionTool, 'name'> {
  const isOpen = (name: string): boolean => !tool.sensitive?.includes(name);
  const parameters = withFilesAsNames({
    ...tool.input,
    properties: {
      ...Object.fromEntries(Object.entries(tool.input.properties ?? {}).filter(([name]) => isOpen(name))),
      ...(tool.effect !== 'none' && !tool.template && { [AFTER]: { type: 'array', items: { type: 'string' } } }),
    },
    required: tool.input.required?.filter(isOpen),
  });
  const fields = Object.keys(tool.output?.properties ?? {});
  const sentences = [
    tool.description,
    tool.not_for && `Not for: ${tool.not_for}`,
    tool.effect !== 'none' && `Makes a change that ${say(`effect.${tool.effect}`)}.`,
    tool.template && 'A whole project: call it alone.',
    tool.sensitive?.length && 'Its secrets are asked for in a form, so never ask for them.',
    fields.length > 0 && `Output: ${fields.join(', ')}.`,
  ];
  return { description: sentences.filter(Boolean).join(' '), parameters };
}

function withFilesAsNames(schema: JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (_key, part: JsonSchema | null) => {
    if (part?.format !== 'file') return part;
    const kinds = Array.isArray(part['x-accept']) ? ` (${part['x-accept'].join(', ')})` : '';
    const description = `${part.description ?? ''} The name of a file${kinds}`.trim();
    if (!isTable(part)) return { type: 'string', description: `${description}.` };
    return {
      anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'object', additionalProperties: true } }],
      description: `${description}, a reference to an earlier step's rows, or the rows themselves.`,
    };
  });
}

export const askFunction: FunctionTool = {
  name: ASK,
  description: 'Asks the requester one question about something that only they know, and waits for the reply.',
  parameters: { type: 'object', properties: { question: { type: 'string', minLength: 1 } }, required: ['question'] },
};

export const searchFunction: FunctionTool = {
  name: SEARCH,
  description: 'Gets you the functions of more skills. With a domain, or with nothing, it lists skills instead.',
  parameters: {
    type: 'object',
    properties: {
      query: { type: 'string', description: "Skills' names, or what the skill should do." },
      domain: { type: 'string' },
    },
  },
};

const readFunction: FunctionTool = {
  name: READ,
  description: "Shows the part of a step's output that its summary left out.",
  parameters: {
    type: 'object',
    properties: {
      step: { type: 'string' },
      path: { type: 'string', description: 'Such as rows or columns[2].name. Default: the whole output.' },
      offset: { type: 'integer', minimum: 0, description: 'The character to go on from.' },
    },
    required: ['step'],
  },
};

export const withdrawFunction: FunctionTool = {
  name: WITHDRAW,
  description: "Cancels the requester's earlier calls that await approval. Call it if they no longer want them.",
  parameters: { type: 'object', properties: {} },
};

export function ownFunctions({ history }: Brief): FunctionTool[] {
  const isWaiting = history.some(({ own, results }) => own && results.some((it) => it.status === 'awaiting approval'));
  return [askFunction, searchFunction, readFunction, ...(isWaiting ? [withdrawFunction] : [])];
}
