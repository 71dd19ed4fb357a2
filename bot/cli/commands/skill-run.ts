import { newRunId } from '../../engine/record/request.ts';
import type { RunView } from '../../engine/report/view.ts';
import type { Reply } from '../../skill-api/protocol.ts';
import { mapFiles } from '../../store/files/run-files.ts';
import { follow, type ResultOptions, report } from '../follow.ts';
import { parseJsonObject, readUploads } from '../given.ts';
import { EXIT, print, printJson, tell } from '../output.ts';
import { withSession } from '../session.ts';

export async function runSkill(
  name: string,
  options: ResultOptions & { input?: string; file?: string[]; yes?: boolean },
): Promise<number> {
  const input = parseJsonObject('--input', options.input);
  const start = {
    id: newRunId(),
    uploads: await readUploads(options.file, { named: true }),
    confirm: options.yes ?? false,
  };
  return withSession(async (session) => {
    const { ok, message } = await session.call((operations) => operations.start(start, { kind: 'skill', name }, input));
    if (!ok) return show({ code: 400, message, data: null }, EXIT.failed, options);

    const view = await follow(session, start.id, options);
    if (view.status === 'waiting' && !options.json) return report(view, options);
    const exits: Partial<Record<RunView['status'], number>> = { completed: EXIT.ok, waiting: EXIT.waiting };
    return show({ ...replyOf(view), run: view.id }, exits[view.status] ?? EXIT.failed, options);
  });
}

/** 428 is HTTP's "precondition required": here, a person's confirmation. */
function replyOf({ status, steps, reply }: RunView): Reply {
  const [step] = Object.values(steps);
  const isOwn = step?.code !== undefined && status !== 'waiting';
  return {
    code: step?.code ?? (status === 'waiting' ? 428 : 500),
    message: isOwn ? step.message : reply,
    data: step?.output ?? null,
  };
}

function show(reply: Reply & { run?: string }, exit: number, { json }: ResultOptions): number {
  if (json) printJson(reply);
  else if (exit === EXIT.ok)
    print(
      `${reply.message}\n${JSON.stringify(
        mapFiles(reply.data, (file) => file.name),
        null,
        2,
      )}`,
    );
  else tell(`${reply.message} (code ${reply.code}${reply.run ? `, run ${reply.run}` : ''})`);
  return exit;
}
