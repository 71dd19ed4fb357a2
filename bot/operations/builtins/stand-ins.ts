/** What `incident` and `temporary_access` call in the playground, in place of a team's own skills. They do nothing. */
import { z } from '../../skill-api/index.ts';
import { type Builtin, builtin } from './builtin.ts';

const user = z.string().meta({ 'x-slack': 'user' });
const holding = z.object({ user: user.describe('A Slack user id'), role: z.string().min(1) });
const PRETEND = 'A stand-in, which changes nothing.';

const lookup = builtin('oncall.lookup', [], {
  version: '1.0.0',
  description: `Says who is on call for a service. A stand-in, which names the playground's Approver and Admin.`,
  effect: 'none',
  input: z.object({ service: z.string().min(1) }),
  output: z.object({ primary: user, secondary: user }),
  run: async ({ service }) => ({
    message: `Approver is on call for ${service}, and then Admin.`,
    data: { primary: 'U0APPROVER', secondary: 'U0ADMIN' },
  }),
});

const grant = builtin('access.grant', [], {
  version: '1.0.0',
  description: `Gives a person a role. ${PRETEND}`,
  effect: 'reversible',
  idempotent: true,
  permission: 'granted',
  input: holding.extend({ reason: z.string().min(1), minutes: z.number().positive() }),
  output: z.object({}),
  run: async ({ role }) => ({ message: `Granted ${role}. ${PRETEND}`, data: {} }),
  undo: async ({ role }) => `Revoked ${role}. ${PRETEND}`,
});

const revoke = builtin('access.revoke', [], {
  version: '1.0.0',
  description: `Takes a role away from a person. ${PRETEND}`,
  effect: 'irreversible',
  idempotent: true,
  permission: 'granted',
  input: holding,
  output: z.object({}),
  run: async ({ role }) => ({ message: `Revoked ${role}. ${PRETEND}`, data: {} }),
});

export const STAND_INS: Builtin[] = [lookup, grant, revoke];
