import type { Repair } from '../catalog/arguments/repair.ts';
import type { Input, JsonSchema } from '../catalog/registry/json-schema.ts';
import type { Effect } from '../catalog/registry/manifest.ts';
import type { Blank, Reference } from '../catalog/templates/step-spec.ts';
import type { Words } from '../language/line.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { Context } from './context.ts';
import type { Routable, Shortlist } from './router/router.ts';

/** Something the planner may nominate: a skill's manifest, or a template described as one. */
export interface Tool extends Routable {
  input: JsonSchema;
  output?: JsonSchema;
  effect: Effect;
  /** Set for a template, which runs to its end without the planner. */
  template?: string;
  playbook?: boolean;
  runbook?: string;
  aliases?: Record<string, string[]>;
  sensitive?: string[];
  destinations?: string[];
  private_output?: boolean;
  no_effect_when?: object;
}

/** What came of a step, as the model may know it. */
export interface StepResult {
  skill: string;
  /** Only a call of an earlier request can be awaiting approval. */
  status: 'completed' | 'failed' | 'skipped' | 'awaiting approval';
  input: Input;
  message: string;
  output: unknown;
  /** The skill keeps its message and output from the model. References to the output still resolve. */
  private: boolean;
}

/** What one message holds. */
export interface Written {
  text: string;
  /** What was forwarded or pasted with it, which is data. */
  quoted?: string[];
  files: FileRef[];
}

/** An earlier request in the same thread, or a remark there, which has no results and no answer. */
export interface EarlierRun extends Written {
  /** Whether the current requester wrote it. What others wrote is data. */
  own: boolean;
  by?: string;
  /** It was not put to the bot, and so is data whoever wrote it. */
  remarkIn?: 'thread' | 'channel';
  results: StepResult[];
  answer: string;
}

export interface Reply extends Written {
  /** From the form of a reading, with each file in its parameter. */
  values?: Input;
}

/** All that one round of planning may know. Everything in it comes from the journal. */
export interface Brief extends Written {
  context?: Context;
  /** The question was put to the channel, not to the bot. */
  unasked?: boolean;
  timezone: string;
  now: number;
  /** Oldest first. */
  history: EarlierRun[];
  shortlist: Shortlist;
  rounds: Round[];
  /** How many of them came before a person resumed the run. The bounds on planning start afresh there. */
  resumedAfter?: number;
  /** By step name. Every step of an earlier round has one. */
  results: Record<string, StepResult>;
  /** The requester's reply to each round's question, by the index of that round. */
  replies: Record<number, Reply>;
  /** All that the requester may use, by id. Nothing else may be offered, named or nominated. */
  tools: ReadonlyMap<string, Tool>;
  search(text: string): Promise<Shortlist>;
  /** For showing an image. Undefined if the file is gone. */
  readFile?(file: FileRef): Promise<Buffer | undefined>;
}

export interface Nomination {
  /** Unique in the run, and made of letters, digits and underscores. */
  step: string;
  /** The id of a tool. */
  tool: string;
  /** Literal values: file names, and references to steps that have ended, are already resolved. */
  input: Input;
  /** The references to earlier steps of the same round. */
  blanks?: Blank[];
  /** The parts of results that the model referred to, for a template that is made of the run. */
  references?: Reference[];
  /** The earlier steps that it refers to, or waits for. */
  needs: string[];
  /** Parameters that the requester must give in a form before the call is made. */
  askFor: string[];
  repairs: Repair[];
}

/** What was made of a request without a model. It runs unasked only if nothing is unread or in doubt. */
export interface Reading {
  tool: string;
  /** Empty if no form could mend the faults. */
  nominations: Nomination[];
  /** The stretches of the request that the calls do not account for. */
  unread: string[];
  doubts: Words[];
  /** Why given values were refused. */
  faults: Words[];
}

/** One decision of the planner. It is journalled whole, and never recomputed. */
export interface Round {
  by: 'model' | 'keywords';
  model?: string;
  tokens?: { prompt: number; completion: number };
  durationMs: number;
  /** Each starts once its needs have completed. A template is always nominated alone. */
  nominations: Nomination[];
  /** The calls whose arguments went back to the model, each with the reason. */
  /** The requester has taken back what awaits their approval. */
  withdraws?: true;
  rejections: { tool: string; error: string }[];
  /** Something that only the requester knows. The run waits for a typed reply. */
  question?: Words;
  /** What the question puts to the requester, to run or to correct. */
  reading?: Reading;
  /** The wording of the answer, in Markdown. It never decides the run's status. */
  answer?: Words;
  /** Why planning cannot go on. The run fails with this message. */
  failure?: Words;
  /** Shown under the answer, such as that no model was used. */
  note?: Words;
  /** Why the model could not be used, if there is one. */
  modelFault?: string;
  /** No round follows: the run ends once this round's steps have. */
  final: boolean;
  /** What the planner needs to rebuild the conversation in later rounds. Opaque to the engine. */
  transcript?: unknown;
}

/** Never throws for a fault of the model, and always reaches a final round within its bounds. */
export type Planner = (brief: Brief) => Promise<Round>;
