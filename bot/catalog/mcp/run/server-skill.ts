import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Declaration } from '../../../skill-api/declaration.ts';
import type { SkillDefinition } from '../../../skill-api/define-skill.ts';
import type { Server } from '../file.ts';
import type { Order } from '../mailbox.ts';
import { type Access, accessOf } from './access.ts';
import type { Sessions } from './call-tool.ts';

/** The credentials of the function's own role, and where to use them. */
const ROLE_VARIABLES = /^AWS_(?!LAMBDA_)/;

/** The function of one server. Its input is an `Order`, and its data the `Outcome`. */
export function serverSkill(server: Server, fields: Omit<Declaration, 'input' | 'output'>): SkillDefinition {
  const sessions = warmSessions(server);
  return {
    ...fields,
    input: z.looseObject({}),
    output: z.looseObject({}),
    warm: () => import('./call-tool.ts'),
    async run(order, call) {
      const { callTool } = await import('./call-tool.ts');
      return { message: '', data: await callTool(server, sessions, order as unknown as Order, call) };
    },
  };
}

/** A connection serves one set of credentials, so a rotated secret or another person gets a new one. */
function warmSessions(server: Server): Sessions {
  // A skill starts in its own folder, which is three below the bot's.
  const place = { dir: resolve('../../..'), log: (text: string) => process.stderr.write(text) };
  const role = Object.entries(process.env).filter(([name]) => server.uses.iam.length > 0 && ROLE_VARIABLES.test(name));
  let opened: Access | undefined;
  const sessions: Sessions = {
    async open(call, options) {
      const access = await accessOf(server, call);
      Object.assign(access.variables, Object.fromEntries(role));
      if (sessions.current && !sessions.current.isClosed && isDeepStrictEqual(access, opened)) return sessions.current;
      await sessions.current?.close();
      const session = new (await import('./session.ts')).Session(server);
      [sessions.current, opened] = [session, undefined];
      await session.open(access, place, options);
      opened = access;
      return session;
    },
  };
  return sessions;
}
