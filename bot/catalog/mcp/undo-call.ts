import { SkillError } from '../../skill-api/define-skill.ts';
import type { Input } from '../registry/json-schema.ts';
import type { SkillSource } from '../registry/source.ts';
import { undoInput } from './run/undo-input.ts';

/** The call by which an MCP server takes an earlier one back. `tool` is the server's name for it. */
export interface UndoCall {
  tool: string;
  input: Input;
}

/** Undefined for a skill that has its own undo. Where a value is missing, it is the error that says which. */
export function undoCallOf(source: SkillSource, input: Input, output: unknown): UndoCall | SkillError | undefined {
  const undo = source.kind === 'mcp' && source.tool.undo;
  if (!undo) return undefined;
  try {
    return { tool: undo.definition.name, input: undoInput(undo.input, input, output) };
  } catch (error) {
    if (error instanceof SkillError) return error;
    throw error;
  }
}
