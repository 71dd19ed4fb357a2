import { z } from 'zod';
import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import { toManifest } from '../../catalog/registry/to-manifest.ts';
import type { Invocation, Invoker } from '../../engine/invoke/invoker.ts';
import { messageOf } from '../../errors.ts';
import type { Declaration } from '../../skill-api/declaration.ts';
import { dispatch } from '../../skill-api/dispatch.ts';
import { readThread } from '../../slack/builtins/read-thread.ts';
import { sendNotification } from '../../slack/builtins/send-notification.ts';
import { ADMIN_BUILTINS } from './admin/index.ts';
import { AUDIT_BUILTINS } from './audit/index.ts';
import type { Builtin, Connection, Services } from './builtin.ts';
import { SCHEDULE_BUILTINS } from './schedules/index.ts';
import { summarize } from './summarize.ts';

const BUILTINS: Builtin[] = [
  sendNotification,
  readThread,
  summarize,
  ...SCHEDULE_BUILTINS,
  ...ADMIN_BUILTINS,
  ...AUDIT_BUILTINS,
];

const LACKS: Record<Connection, string> = {
  workspace: 'a Slack workspace (SLACK_BOT_TOKEN)',
  model: 'a model (SKILLHAND_MODEL)',
};

/** The skills that need Slack, the model or the bot's own records, as entries of the registry. */
export function builtinSkills(has: Record<Connection, boolean>): Skill[] {
  return BUILTINS.map(({ id, needs, define }) => {
    const { input, output, ...rest } = define(() => {
      throw new Error(`${id} reached for its services outside a handler.`);
    });
    const fields = Object.fromEntries(Object.entries(rest).filter(([, value]) => typeof value !== 'function'));
    const [domain = '', name = ''] = id.split('.');
    const schemas = {
      input: z.toJSONSchema(input, { io: 'input' }) as JsonSchema,
      output: z.toJSONSchema(output) as JsonSchema,
    };
    const manifest = toManifest(domain, name, { ...fields, ...schemas } as Declaration);
    return { manifest, isDefault: true, lacks: needs && !has[needs] ? [LACKS[needs]] : [] };
  });
}

/** Runs built-in skills in this process, by the same protocol, and hands every other call on. */
export function withBuiltins(invoke: Invoker, services: () => Services): Invoker {
  return (skill, event) => {
    const builtin = skill.source ? undefined : BUILTINS.find(({ id }) => id === skill.manifest.id);
    if (!builtin) return invoke(skill, event);

    const startedAt = performance.now();
    return new Promise<Invocation>((resolve) => {
      const lose = (cause: 'crash' | 'timeout', message: string): void => resolve({ kind: 'lost', cause, message });
      const timer = setTimeout(
        lose,
        Date.parse(event.context.deadline) - Date.now(),
        'timeout',
        `${builtin.id} timed out.`,
      );
      dispatch(builtin.define(services), event, {})
        .then((reply) => resolve({ kind: 'replied', reply, durationMs: performance.now() - startedAt }))
        .catch((error: unknown) => lose('crash', messageOf(error)))
        .finally(() => clearTimeout(timer));
    });
  };
}
