import { builtinWith, type Services } from '../../operations/builtins/builtin.ts';
import type { Workspace } from '../workspace.ts';

export interface SlackServices extends Services {
  /** A skill that asks for it is off while the bot has no workspace. */
  workspace: Workspace;
}

export const slackBuiltin = builtinWith<SlackServices>();
