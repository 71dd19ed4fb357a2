import type { RunView } from '../engine/report/view.ts';
import type { Reply } from '../skill-api/protocol.ts';
import { mapFiles } from '../store/files/run-files.ts';
import type { ResultOptions } from './follow.ts';
import { EXIT, print, printJson, tell } from './output.ts';

/** A run of one skill, as that skill's reply. 428 is HTTP's "precondition required": here, a person's confirmation. */
export function replyOf({ status, steps, reply }: RunView): Reply {
  const [step] = Object.values(steps);
  const isOwn = step?.code !== undefined && status !== 'waiting';
  return {
    code: step?.code ?? (status === 'waiting' ? 428 : 500),
    message: isOwn ? step.message : reply,
    data: step?.output ?? null,
  };
}

export function showReply(reply: Reply & { run?: string }, exit: number, { json }: ResultOptions): number {
  const data = mapFiles(reply.data, (file) => file.name);
  if (json) printJson(reply);
  else if (exit === EXIT.ok) print(`${reply.message}\n${JSON.stringify(data, null, 2)}`);
  else tell(`${reply.message} (code ${reply.code}${reply.run ? `, run ${reply.run}` : ''})`);
  return exit;
}
