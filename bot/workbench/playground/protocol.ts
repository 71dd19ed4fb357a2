import { z } from 'zod';
import type { StepView } from '../../engine/report/view.ts';
import type { Channel, Message, User, View } from '../fake-slack/model.ts';

/* What the page and its server say to each other. The page imports only the types. */

export interface CommandHint {
  /** With its slash. */
  command: string;
  description: string;
  /** The arguments, as in a Slack manifest's `usage_hint`. */
  usage?: string;
}

export interface MessageShortcut {
  name: string;
  callbackId: string;
}

/** A step of a run, or of a template that has not been started. */
export type GraphStep = Pick<StepView, 'skill' | 'needs' | 'finally'> & Partial<Pick<StepView, 'status' | 'message'>>;

export interface TemplateCard {
  name: string;
  description: string;
  steps: Record<string, GraphStep>;
}

/** The workspace as one user sees it. */
export interface Snapshot {
  workspace: string;
  me: User;
  bot: User;
  users: User[];
  channels: Channel[];
  messages: Message[];
  modal?: View;
  home?: View;
  suggestions: { label: string; text: string; fileNames: string[] }[];
  commands: CommandHint[];
  shortcuts: MessageShortcut[];
  templates: TemplateCard[];
}

const message = z.object({ channel: z.string(), ts: z.string() });

/** Posted as the `action` part of a form. Uploads are `files` parts; a modal's fields are `field:BLOCK_ID`. */
export const action = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), channel: z.string(), text: z.string(), threadTs: z.string().optional() }),
  z.object({ type: z.literal('command'), channel: z.string(), text: z.string() }),
  z.object({ type: z.literal('suggestion'), channel: z.string(), index: z.number() }),
  z.object({ type: z.literal('shortcut'), message, callbackId: z.string() }),
  z.object({
    type: z.literal('click'),
    message: message.optional(),
    viewId: z.string().optional(),
    blockId: z.string().optional(),
    actionId: z.string().optional(),
    value: z.array(z.string()),
  }),
  z.object({ type: z.literal('submit'), viewId: z.string() }),
  z.object({ type: z.literal('dismiss'), viewId: z.string() }),
  z.object({ type: z.literal('home') }),
]);
export type Action = z.infer<typeof action>;

export interface Outcome {
  /** Why nothing happened, for the person. */
  problem?: string;
  /** The action was carried out, but the bot did not acknowledge it. */
  warning?: string;
  /** When a request was made; for a message, its timestamp. */
  ts?: string;
  /** By block id. */
  errors?: Record<string, string>;
}
