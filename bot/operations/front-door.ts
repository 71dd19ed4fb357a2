/** The one way in. A surface says who is acting, and gets these operations. It is never given the journal. */
import { CLIENT_DOCUMENTS, clientDocument } from '../engine/connections/client-documents.ts';
import type { Core } from '../engine/core.ts';
import { type Acting, type Actor, language } from './actor.ts';
import { dryRun, save } from './authoring.ts';
import { confirmConnection, connect, disconnect } from './connecting.ts';
import { form, offered, skill, tools } from './offering.ts';
import { forgetNote, overview } from './overview.ts';
import { createToken, findToken, revokeToken, type TokenView, tokens } from './personal-tokens.ts';
import { checkSchedule, schedules, terms } from './scheduling.ts';
import { exportSearch, follow, latestInThread, list, madeFile, progress, search, show, steerable } from './showing.ts';
import { type BrowserStep, visitSignIn } from './sign-in.ts';
import { spending } from './spending.ts';
import { ask, giveMessage, start, turnAway } from './starting.ts';
import { askingOthers, awaitingReply, openInThread, question, refusal, steer, undo } from './steering.ts';
import { type Occurrence, startUnderMessage } from './triggers/service-run.ts';

export const CLIENT_DOCUMENT_PATHS: string[] = Object.values(CLIENT_DOCUMENTS);

const OPERATIONS = {
  ...{ ask, start, turnAway, giveMessage },
  ...{ steer, undo, refusal, question, askingOthers, awaitingReply, openInThread },
  ...{ show, progress, follow, madeFile, steerable, latestInThread, list, search, exportSearch, overview, forgetNote },
  ...{ offered, skill, form, tools, language },
  ...{ connect, confirmConnection, disconnect },
  ...{ createToken, tokens, revokeToken },
  ...{ save, dryRun },
  ...{ schedules, checkSchedule, terms },
  spending,
};

type Bound<Operation> = Operation extends (acting: Acting, ...args: infer Args) => infer Result
  ? (...args: Args) => Result
  : never;

/** All that one actor can do. A mistake of theirs, or a refusal, is a `UsageError` whose message is for them. */
export type Operations = { [Name in keyof typeof OPERATIONS]: Bound<(typeof OPERATIONS)[Name]> };

/** `state` is for a surface's own notes, such as which deliveries it has handled. */
export interface FrontDoor extends Pick<Core, 'catalog' | 'config' | 'state' | 'now' | 'log'> {
  as(actor: Actor): Operations;
  /** Whose token it is, unless it has expired or been revoked. */
  identify(token: string): Promise<TokenView | undefined>;
  /** For a browser in the middle of a sign-in. Nobody knows yet whose it is. */
  visitSignIn(name: string, query: URLSearchParams): Promise<BrowserStep>;
  /** What the bot at `origin` tells sign-in services about itself, at one of `CLIENT_DOCUMENT_PATHS`. */
  clientDocument(path: string, origin?: string): object | undefined;
  /** Starts a trigger's template as its service, in the thread of the message that set it off. */
  trigger(occurrence: Occurrence, ts: string): Promise<void>;
}

export function frontDoor(core: Acting['core']): FrontDoor {
  const { catalog, config, state, now, log } = core;
  return {
    ...{ catalog, config, state, now, log },
    as: (actor) =>
      Object.fromEntries(
        Object.entries<CallableFunction>(OPERATIONS).map(([name, act]) => [
          name,
          (...args: unknown[]) => act({ core, actor }, ...args),
        ]),
      ) as Operations,
    identify: (token) => findToken(state, token),
    visitSignIn: (name, query) => visitSignIn(core, name, query),
    clientDocument: (path, origin) => clientDocument(config(), path, origin),
    trigger: (occurrence, ts) => startUnderMessage(core, occurrence, ts),
  };
}
