import type { Input, JsonSchema } from '../registry/json-schema.ts';
import type { Effect } from '../registry/manifest.ts';

/** What a failed step leads to, once its retries and its fallback are spent. `report` lets the run go on. */
export type OnError = 'fail' | 'skip' | 'pause' | 'rollback' | 'report';

interface Common {
  name: string;
  /** Every step that must end first, whether it is named or referred to. */
  needs: string[];
  /** The step is skipped unless this expression holds, or each of these. */
  if?: string | string[];
  /** Runs after all other steps, however they ended. */
  finally?: boolean;
  /** For an inner template's `finally` step: it does not wait for the run's end once all of these have passed. */
  after?: string[];
}

/** What is tried when a call fails or a question goes unanswered, and what follows then. */
interface Recovery {
  /** Without it, the skill's own retries and fallback apply, and then the run fails. */
  onError?: OnError;
  maxRetries?: number;
}

/** Repeats a call that has no effect. */
export interface Until {
  /** An expression, which also reads `output`. */
  condition: string;
  /** A duration, or an expression that gives one. */
  every: string;
  maxTries: number;
}

/** A part of a step's output, by a path such as `.rows[0].id`. */
export interface Reference {
  step: string;
  path: string;
}

/** A place in a model's input that is filled from earlier steps, once they have completed. */
export interface Blank {
  at: (string | number)[];
  parts: (string | Reference)[];
  as: 'value' | 'text' | 'list';
}

export interface CallSpec extends Common, Recovery {
  kind: 'call';
  /** `id` or `id@range` in a template, and `id@version` once it is in a run. */
  skill: string;
  input: Input;
  /** Who composed the input. Only a template's input holds expressions; the others are literal. */
  author: 'template' | 'requester' | 'model';
  /** In a model's plan. The input holds only their wording. */
  blanks?: Blank[];
  /** In a template: parameters whose expressions read, however indirectly, text that a model wrote. */
  modelWritten?: string[];
  /** Parameters that the requester must give in a form first. */
  askFor?: string[];
  until?: Until;
  retryTimeouts?: boolean;
  /** A fallback skill without an input takes the step's own. */
  fallback?: { skill: string; input?: Input } | { value: unknown };
  /** The first approval covers the step, even though its arguments are not known by then. */
  preapproved?: boolean;
  /** Another person, one of these, must approve too. */
  approvers?: string[];
  /** The same, from each template that uses this call's own. */
  outerApprovers?: string[][];
  /** The templates that it is a step of, from the outermost in. The run's own is added when the run starts. */
  templates?: string[];
  /** Parameters that people will read in Slack, and the expressions in them that give a user or a channel. */
  forPeople?: string[];
  mentions?: string[];
  /** Set on each copy that `for_each` makes. */
  each?: { parent: string; item: unknown; index: number };
  /** Makes the call an `undo` of this earlier step. */
  undoes?: { step: string; output: unknown };
}

/** Makes one copy of `call` per item, named `name[index]`. Its output is the list of their outputs. */
export interface EachSpec extends Common {
  kind: 'each';
  items: unknown;
  concurrency: number;
  call: CallSpec;
  /** What its calls would do. It is set when the run pins their version. */
  effect?: Effect;
}

/** Ends when its members have. Its output maps each member's name to that member's output. */
export interface GroupSpec extends Common {
  kind: 'group';
  members: string[];
}

export interface SleepSpec extends Common {
  kind: 'sleep';
  /** A duration such as `10m`, or an expression that gives one. */
  duration: string;
}

/** Asks for one value. Its output is `{ value }`. */
export interface AskSpec extends Common, Recovery {
  kind: 'ask';
  question: string;
  schema: JsonSchema;
  /** The expressions in the question that give a user or a channel. */
  mentions?: string[];
  /** Who may answer, named as in a rule. It may hold expressions. Default: the requester. */
  to?: string | string[];
  /** `to` derives from a model's text, so the question does not leave the run's channel. */
  isModelsChoice?: boolean;
  /** A duration, or an expression that gives one. After it the step fails. */
  timeout?: string;
  fallback?: { value: unknown };
  /** Its fallback, if that is a skill. */
  call?: CallSpec;
}

/** Works out a value, and calls nothing. These join an inner template to the one that uses it: see `nest.ts`. */
export interface ValueSpec extends Common, Pick<Recovery, 'onError'> {
  kind: 'value';
  value: unknown;
  /** Stands in for null. It is not an expression. */
  preset?: unknown;
  /** The value is only checked, as these parameters. */
  schema?: JsonSchema;
  /** On the step that the author wrote: the inner template, its reply, and the steps whose results it shows. */
  template?: string;
  reply?: string;
  mentions?: string[];
  shown?: string[];
}

/** One node of a run's graph, from a template or from the planner. It is journalled, so its shape is stored. */
export type StepSpec = CallSpec | EachSpec | GroupSpec | SleepSpec | AskSpec | ValueSpec;

export const MAX_STEPS = 2_000;
