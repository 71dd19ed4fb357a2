/**
 * A command that Slack and the CLI both have. A surface reads its words, and renders its `Result`. The files in this
 * folder import next to nothing but types, so that `--help` loads none of the bot.
 */

import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import type { RunFilter, RunSummary } from '../../engine/record/run-index.ts';
import type { Named } from '../../engine/steer/named-request.ts';
import type { Steered } from '../../engine/steer/steering.ts';
import type { DryRun } from '../../engine/work/dry-run.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import type { Kind } from '../../language/line.ts';
import type { SavedRun } from '../authoring.ts';
import type { Operations } from '../front-door.ts';
import type { Offer } from '../offering.ts';
import type { TokenView } from '../personal-tokens.ts';
import type { Spending } from '../spending.ts';
import type { Start, Started } from '../starting.ts';
import type { ScheduleView } from '../triggers/schedule-view.ts';

export interface Command {
  /** What follows `skillhand`, such as `project retry <run> [step]`. Absent if only Slack has the command. */
  usage?: string;
  /** What follows the slash, where that is not `usage` with its arguments in capitals. Help shows the first. */
  slack?: string[];
  /** A kind in the message catalog, and not its line, as that would load the formatter. */
  summary: Extract<Kind, `command.${string}`>;
  /** Beside `--json`. In Slack they are `name=value`, unless the command takes parameters. */
  options?: Option[];
  examples?: string[];
  isForAdmins?: true;
  /** In Slack, its run goes on in direct messages. */
  isDirect?: true;
  /** Said under a mistake. */
  ifRefused?: 'schedule.nothing';
  run(operations: Operations, typed: Typed): Promise<Result>;
}

export interface Option {
  flags: string;
  description: string;
  kind?: 'repeated' | 'count';
  default?: string | number;
}

/** A command as it was given. Its `id` is for the run that it opens, if it opens one. */
export interface Typed extends Start {
  words: string[];
  /** `name=value` in Slack, and `--param` or `--input` in the CLI. */
  values: Input;
  options: Record<string, string | undefined>;
  /** How many items to show. Without one, as many as fit a message. */
  limit?: number;
  /** The message that gave it, so that its redelivery does nothing. */
  source?: string;
  now: number;
}

/** `started` is shown as a run, `called` as its skill's reply, and `administered` as that reply's words and tables. */
export type Result =
  | { kind: 'started' | 'called' | 'administered'; named: Named; outcome: Started; advice?: string }
  | { kind: 'asked' }
  | { kind: 'steered' | 'cancelled' | 'undoing'; run: string; outcome: Steered }
  | { kind: 'status' | 'why'; run: string }
  | { kind: 'runs'; runs: RunSummary[]; hasMore: boolean }
  | ({ kind: 'templates' | 'skills' | 'abilities' } & Offer)
  | { kind: 'skill'; skill: Skill }
  | { kind: 'saved'; saved: SavedRun }
  | { kind: 'dry_run'; dry: DryRun }
  | { kind: 'schedules'; shown: ScheduleView[]; total: number }
  | { kind: 'token'; token: TokenView & { token: string } }
  | { kind: 'tokens'; tokens: TokenView[] }
  | { kind: 'revoked'; token: TokenView }
  | { kind: 'spending'; spending: Spending }
  | { kind: 'search' | 'export'; filter: RunFilter };

/** What a surface does with each kind of result. */
export type Renderers<Context, Shown> = {
  [Kind in Result['kind']]: (result: Result & { kind: Kind }, context: Context) => Shown;
};

export function render<Context, Shown>(renderers: Renderers<Context, Shown>, result: Result, context: Context): Shown {
  return (renderers[result.kind] as (result: Result, context: Context) => Shown)(result, context);
}

export const OUT: Option = { flags: '--out <dir>', description: 'save returned files in this folder' };
export const PARAM: Option = {
  flags: '--param <name=value>',
  description: 'a parameter; repeat it to fill a list',
  kind: 'repeated',
};
export const INPUT: Option = { flags: '--input <json>', description: 'its arguments' };
export const FILE: Option = {
  flags: '--file <param=path>',
  description: 'a file parameter; repeat it to fill a list',
  kind: 'repeated',
};
/** For a command that follows a run. */
export const FOLLOWING: Option[] = [OUT, yes('confirm calls that have an effect')];

export async function mistake(kind: Kind, values = {}): Promise<UsageError> {
  const { Line } = await import('../../language/line.ts');
  return new UsageError(new Line(kind, values));
}

export function yes(description: string): Option {
  return { flags: '-y, --yes', description };
}

export async function startSkill(
  operations: Operations,
  start: Start,
  name: string,
  input: Input,
): Promise<{ kind: 'started'; named: Named; outcome: Started }> {
  const named = { kind: 'skill', name } as const;
  const { id, files, confirm } = start;
  return { kind: 'started', named, outcome: await operations.start({ id, files, confirm }, named, input) };
}

export function parseJsonObject(option: string, json: string): Input {
  try {
    const value: unknown = JSON.parse(json);
    if (isRecord(value)) return value;
  } catch (error) {
    throw new UsageError(`${option} is not valid JSON: ${messageOf(error)}.`);
  }
  throw new UsageError(`${option} must be a JSON object, such as '{"name": "value"}'.`);
}
