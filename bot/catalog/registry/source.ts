import type { Manifest } from './manifest.ts';

/** Where a skill comes from. Each kind has its loader, and its way to be called in `bySource`. */
export type SkillSource = { kind: 'builtin' } | ProcessSource | McpSource | PlaybookSource;

/** A function of its own on AWS, and warm processes on one machine. */
export interface ProcessSource {
  kind: 'process';
  /** Skillhand bundles `typescript`, as which a skill without code counts. A `program` brings its own runtime. */
  runtime: 'typescript' | 'program';
  folder: string;
  /** How one machine starts it, from `folder`. It speaks the Lambda Runtime API. */
  command: string[];
  /** Changes whenever the skill's code or manifest does. */
  digest: string;
}

/** What a home runs as a function: a skill's own code, or the client of an MCP server. */
export interface ProcessSkill {
  manifest: Manifest;
  source: ProcessSource;
}

/** One tool of an MCP server. All of a server's tools share its function. */
export interface McpSource {
  kind: 'mcp';
  server: ProcessSkill;
  tool: PinnedTool;
}

export interface PinnedTool {
  definition: ToolDefinition;
  undo?: { definition: ToolDefinition; input?: Record<string, unknown> };
}

/** All of a tool that a model, a reviewer or the gate relies on. The rest, such as icons, may change freely. */
export interface ToolDefinition {
  name: string;
  title?: string;
  description?: string;
  inputSchema: Record<string, unknown>;
  outputSchema?: Record<string, unknown>;
  annotations?: Record<string, unknown>;
}

/** A SKILL.md folder. It is text alone, so all of it is here and nothing runs. */
export interface PlaybookSource {
  kind: 'playbook';
  folder: string;
  /** By path in the folder. */
  texts: Record<string, string>;
  scripts: string[];
  /** Files that are not text, or are past the limit of size. */
  unread: string[];
}
