import type { Repair } from '../../catalog/arguments/repair.ts';
import type { UndoCall } from '../../catalog/mcp/undo-call.ts';
import type { Input, JsonSchema } from '../../catalog/registry/json-schema.ts';
import type { Effect } from '../../catalog/registry/manifest.ts';
import type { CallSpec, StepSpec } from '../../catalog/templates/step-spec.ts';
import type { Language, Words } from '../../language/line.ts';
import type { Context } from '../../planner/context.ts';
import type { Round } from '../../planner/planner.ts';
import type { Shortlist } from '../../planner/router/router.ts';
import type { FileRef, Op, Piece } from '../../skill-api/protocol.ts';
import type { Invocation } from '../invoke/invoker.ts';
import type { Person } from '../people/directory.ts';
import type { Authority } from '../rights/authority.ts';
import type { MoreAccess, Party } from '../rights/consent.ts';
import type { Attachment, RemoteFile, Request } from './request.ts';

/** A template as it was when the run started, with its parameters and variables. */
export interface Project {
  template: string;
  digest: string;
  values: Input;
  lock?: string;
  /** Those of inner templates, taken after `lock` and in this order. */
  moreLocks?: string[];
  reply?: string;
  mentions?: string[];
  show?: string[];
}

/** An earlier message in the thread that was no request to the bot. */
export interface Remark {
  ts: string;
  by: string;
  text: string;
  quoted: string[];
  files: RemoteFile[];
}

/** The write before an Invoke. */
export interface Claim {
  step: string;
  op: Op;
  /** Counts every Invoke for the step, polls included, so that a result names the claim that it closes. */
  serial: number;
  input?: Input;
  /** What an MCP undo sends. `input` is then that of the call that it takes back. */
  undoCall?: UndoCall;
  effect: Effect;
  /** The call has no effect or is idempotent. */
  repeatable: boolean;
  /** The skill keeps its reply from the model. */
  private?: boolean;
  playbook?: true;
  deadline: number;
  /** The time of the restore that the run has been through. See `claimOf`. */
  restoredAt?: number;
}

/** A call that the gate turned down or whose worker is gone, or a wait that came to nothing, beside what an Invoke can come to. */
export type Result =
  | Invocation
  | { kind: 'refused'; code: number; message: Words; input?: Input }
  | { kind: 'gone' | 'unmet'; message: Words }
  | { kind: 'lost'; cause: 'worker'; message: Words }
  | { kind: 'not_started'; message: Words; retryAfterMs: number };

/** One call as it is shown for approval. */
export interface Preview {
  step: string;
  /** `id@version` */
  skill: string;
  input: Input;
  /** Parameters whose values are not known yet. */
  unknown: string[];
  /** In a model's plan: how each of those refers to earlier steps. */
  references?: Input;
  /** Those of them that are a destination which a step of this run makes, with that step. */
  made?: Record<string, string>;
  /** What its arguments do not tell, such as the text that it would replace. */
  remarks?: Words[];
  /** Destinations that a model chose. */
  chosenByModel: string[];
  /** Earlier steps whose results the arguments were meant to hold, and lack. */
  missingResults?: string[];
  /** The names of the people and channels whose ids are among the arguments. */
  names?: Record<string, string>;
  /** The connection by which it acts as the requester, and whether others will see what comes of it. */
  asPerson?: { connection: string; isShown: boolean };
  effect: Effect;
  op: 'run' | 'undo';
  undoCall?: UndoCall;
  /** Whether approving covers it. If not, it is put to the party again once its arguments are known. */
  covered: boolean;
}

/** What a run needs from a person. */
export type Prompt =
  /**
   * `notify` is who the party stood for at the time, and `direct` says that none of them was in the channel. Who may
   * approve is worked out again at the click.
   */
  | { kind: 'approval'; party: Party; notify?: string[]; direct?: boolean; calls: Preview[]; expiresAt: number }
  /** With `fields` it can be answered in a form. Without `step`, the planner or the template's start is asking. `midCall` is the id of an MCP server's question. */
  | ({
      kind: 'question';
      text: Words;
      step?: string;
      midCall?: string;
      fields?: JsonSchema;
      reading?: Prefilled;
      /** It takes no answer, but a sign-in to this. */
      connection?: string;
      moreAccess?: MoreAccess;
      expiresAt: number;
    } & Asking)
  | { kind: 'trouble'; step: string; unknown: boolean; message: Words };

/** What a template adds to its question. */
interface Asking {
  pieces?: Piece[];
  /** Who may answer in the requester's place, and who that was at the time. Those `away` are not in the channel. */
  party?: string[];
  notify?: string[];
  away?: string[];
  /** As it was written. With it, the expiry fails the step, and does not cancel the run. */
  timeout?: string;
}

/** The planner's reading of a request, which a question puts to the requester. */
export interface Prefilled {
  /** Its arguments, without the files. */
  values: Input;
  /** It lacks nothing, so a yes would run it. */
  isReady: boolean;
}

export interface Answer {
  repairs?: Repair[];
  text: string;
  /** What was forwarded or pasted with it. */
  quoted?: string[];
  values: Input;
  attachments: Attachment[];
}

/** Why a run takes no more steps. */
export interface Halt {
  kind: 'failed' | 'cancelled' | 'rollback';
  message: Words;
  by?: string;
  /** The approval that was declined. */
  declined?: number;
  /** The later run that asked for the same thing in another way. */
  replacedBy?: string;
}

/** A `partial` run went on to its end without something that was asked for. */
export type Ending = 'completed' | 'partial' | 'failed' | 'cancelled' | 'rolled_back' | 'partly_rolled_back';

/** An effect that no undo can reverse. A step that was settled by hand lacks the result that its undo needs. */
export interface Lasting {
  step: string;
  kind: 'irreversible' | 'no_result' | 'in_doubt';
}

/** Where a message landed. */
export interface Posted {
  channel: string;
  ts?: string;
}

/**
 * The bodies of the journal's events, by type. This is a stored format: add to it, and never change a meaning.
 * `Words` are stored as text: see `stored-lines.ts`.
 */
interface Bodies {
  requested: Request;
  /** The requester is known and let in. `history` names the thread's earlier runs, and `waiting` their own that awaits approval. */
  admitted: { person: Person; history: string[]; threadText: string; waiting?: string };
  /** Without it, the run speaks English. */
  language_chosen: { language: Language };
  /** What the model is shown beside the request. `attached` are the request's own files, if its event lacked them. */
  gathered: { context: Context; remarks: Remark[]; attached?: RemoteFile[] };
  /** The files that were lately posted in the channel, for a request that needs one and has none. */
  looked_around: { remarks: Remark[]; names: Context['names'] };
  /** Both are by the file's id in Slack. `missed` says why an optional one was not fetched. */
  files_fetched: { files: Record<string, FileRef>; missed?: Record<string, string> };
  routed: Shortlist;
  planned: { round: Round };
  /** A person has asked for more planning, after a round that failed. */
  planning_resumed: { by: string; source?: string };
  template_chosen: { template: string; input: Input };
  project_started: Project;
  /** Something to say under the answer. */
  noted: { note: Words };
  steps_added: { steps: StepSpec[] };

  /** `sole` means that every earlier worker is known to be dead. */
  leased: { worker: string; until: number; sole?: boolean };
  parked: Record<never, never>;
  /** Nothing starts before `until` or a nudge. A `fault` counts towards giving up. A follow-up is `behind` a run. */
  held: { reason: Words; until: number; fault?: boolean; lookedAtLength?: number; behind?: string };
  nudged: Record<never, never>;
  /** Appended by a follow-up in the thread, which waits for this run's result. */
  followed: { run: string };
  followers_nudged: { runs: string[] };
  /** An undo locks the run that it undoes, and so may have no named lock. */
  locked: { name?: string };
  unlocked: { name?: string };

  step_claimed: Claim;
  /** `serial` is absent when the gate refused, so that nothing was claimed. `effect` is what it would have had. */
  step_returned: { step: string; serial?: number; result: Result; effect?: Effect };
  /** A sleep, a question or a `for_each` is under way. */
  step_started: { step: string; until?: number; members?: string[] };
  step_deferred: {
    step: string;
    until: number;
    message: Words;
    reason: 'retry' | 'recovery' | 'capacity' | 'poll' | 'until';
  };
  step_fell_back: { step: string; spec: CallSpec };
  step_closed: {
    step: string;
    status: 'completed' | 'failed' | 'skipped';
    message: Words;
    output?: unknown;
    /** In place of `output`: it is made of its members' outputs, or is its last reply's, which the journal holds already. */
    gathers?: true;
    /** Absent for a step that ended as its template meant it to, such as by its `if`. */
    cause?: 'failure' | 'unapproved';
  };
  /** `source` names the message that chose, against redelivery. */
  step_steered: { step: string; by: string; choice: 'retry' | 'skip' | 'settle'; output?: unknown; source?: string };

  prompted: Prompt;
  /** `prompt` is the `seq` of the `prompted` event. `source` names the message that answered, against redelivery. */
  approved: { prompt: number; by: string };
  answered: { prompt: number; by: string; source?: string } & Answer;
  /** `account` is who the service says that is. With `mayBeOther`, it took the place of one not known to be the same. */
  signed_in: { prompt: number; by: string; account?: string; mayBeOther?: boolean };
  confirmed: { by: string };
  /** The requester's rights as the run was approved, which its `finally` steps keep. */
  authority_kept: Authority;
  /** These steps' clean-up did not happen. `admins` are those who could be reached. */
  admins_told: { steps: string[]; admins: string[] };
  halted: Halt;
  ended: { status: Ending };

  /** Appended to an ended run by the run that undoes it. */
  undo_started: { run: string };
  /** `complete` says that every undo went well, and `partly` that some effects are gone and others stand. */
  undo_ended: { run: string; steps: string[]; complete: boolean; partly?: boolean };
  /** In the run that undoes another: what it cannot reverse. */
  left_standing: { steps: Lasting[] };
  /** Someone tried to decide, steer or undo the run, and may not. `subject` is the step. */
  attempt_refused: { by: string; action: string; subject?: string; reason: Words };
  rated: { by: string; helpful: boolean };

  posting: { key: string };
  posted: { key: string } & Posted;
  /** Without `retryAt`, the message is given up. If it was `limited`, it was not taken, and that was no attempt. */
  post_failed: { key: string; message: Words; retryAt?: number; limited?: true };
}

export type RunEvent = { [Type in keyof Bodies]: { type: Type } & Bodies[Type] }[keyof Bodies];
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
