import type { Input, JsonSchema } from '../registry/json-schema.ts';
import type { Problem } from '../registry/registry.ts';
import type { StepSpec } from './step-spec.ts';

/** A checked template, as plain data. */
export interface Template {
  name: string;
  description: string;
  /** Changes whenever the template does. */
  digest: string;
  /** Where it was read from. */
  file?: string;
  /** When something else should be used instead. */
  not_for?: string;
  keywords: string[];
  patterns: string[];
  examples: string[];
  /** A Slack user id, told when the template uses a deprecated skill. */
  owner?: string;
  /** An object schema. File parameters have `format: file`. */
  parameters: JsonSchema;
  /** Evaluated once, in order, when a run starts. Each may read the parameters and earlier variables. */
  variables: Input;
  /** What a variable is when its expression gives null. */
  defaults?: Input;
  /** An expression that names a lock, held from before the first step until the run ends. */
  lock?: string;
  /** Those of the templates that it uses. */
  innerLocks?: string[];
  /** With those of the templates that it uses. */
  steps: StepSpec[];
  /** The names of those templates, however deep. */
  uses?: string[];
  /** What a template that uses it reads, as expressions, and the shape that they give. */
  output?: Input;
  outputShape: JsonSchema;
  /** 1 if it uses no other template. */
  depth: number;
  /** An expression that words the answer of a completed run. */
  reply?: string;
  /** The expressions in the reply that give a user or a channel. */
  mentions?: string[];
  /** The steps whose results go with the answer. Default: those that no other step needs, and all files. */
  show?: string[];
  /** For `skill check`. */
  warnings?: Problem[];
  /** Why it is off: what its skills lack. Empty when it can run. */
  lacks: string[];
}
