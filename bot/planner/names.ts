import { createHash } from 'node:crypto';
import type { Tool } from './planner.ts';

export const ASK = 'ask_requester';
export const SEARCH = 'search_skills';
export const WITHDRAW = 'withdraw_approval';
export const READ = 'read_result';
/** The parameter by which a call waits for others of the same reply. */
export const AFTER = 'after_steps';

const MAX_FUNCTION_NAME = 64;

/** The two-way map between tools and the names of their functions, in which the API allows no dot. */
export interface FunctionNames {
  of(tool: Tool): string;
  /** Also takes a tool's id, or its name without the domain if no other tool has it. */
  find(name: string): Tool | undefined;
}

export function functionNames(tools: ReadonlyMap<string, Tool>): FunctionNames {
  const uses = new Map([ASK, SEARCH, READ, WITHDRAW].map((name) => [name, 1]));
  for (const name of [...tools.values()].map(plainName)) uses.set(name, (uses.get(name) ?? 0) + 1);

  function of(tool: Tool): string {
    const plain = plainName(tool);
    if (uses.get(plain) === 1) return plain;
    const suffix = `_${createHash('sha256').update(tool.id).digest('hex').slice(0, 6)}`;
    return plain.slice(suffix.length - MAX_FUNCTION_NAME) + suffix;
  }

  function find(name: string): Tool | undefined {
    const all = [...tools.values()];
    const namesakes = all.filter((tool) => shortName(tool.id) === name);
    return all.find((tool) => of(tool) === name) ?? tools.get(name) ?? (namesakes[1] ? undefined : namesakes[0]);
  }

  return { of, find };
}

function plainName({ id }: Tool): string {
  return id.replace(/[^\w-]/g, '_').slice(-MAX_FUNCTION_NAME);
}

export function shortName(id: string): string {
  return id.slice(id.lastIndexOf('.') + 1);
}

/** The skill's own name for its first step, then `name_2` and so on. */
export function stepName(tool: Tool, taken: string[]): string {
  const base = shortName(tool.id).replace(/\W/g, '_');
  let name = base;
  for (let count = 2; taken.includes(name); count += 1) name = `${base}_${count}`;
  return name;
}
