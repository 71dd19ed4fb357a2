import { ASK } from './ask.ts';
import { AUDIT_COMMANDS } from './audit.ts';
import type { Command } from './command.ts';
import { PROJECT_COMMANDS } from './project.ts';
import { SCHEDULE_COMMANDS } from './schedule.ts';
import { SKILL_COMMANDS } from './skill.ts';
import { TOKEN_COMMANDS } from './token.ts';

/** In Slack, a bare `/project` or `/skill` is the first command that it has here. */
export const COMMANDS: Command[] = [
  ASK,
  ...SKILL_COMMANDS,
  ...PROJECT_COMMANDS,
  ...SCHEDULE_COMMANDS,
  ...AUDIT_COMMANDS,
  ...TOKEN_COMMANDS,
];
