import { isDeepStrictEqual } from 'node:util';
import type { RequestOptions } from '@modelcontextprotocol/client';
import type { Call } from '../../../skill-api/define-skill.ts';
import { excerpt } from '../../../skill-api/wording.ts';
import type { ToolDefinition } from '../../registry/source.ts';
import type { Server } from '../file.ts';
import type { Order, Outcome } from '../mailbox.ts';
import { converse, NO_LIMIT_MS } from './converse.ts';
import { outcomeOfFailure, replied } from './failure.ts';
import { Line } from './line.ts';
import { challengeIn } from './protection.ts';
import { dataOf, textOf } from './result.ts';
import { type Session, statusOf } from './session.ts';
import { undoInput } from './undo-input.ts';

/** The function's own time limit is near, and the outcome must still be written. */
const LAST_MS = 10_000;
/** Lambda's limit on a reply, with room to spare. */
const MAX_DATA_BYTES = 5_000_000;

/** The connection that this process keeps warm. */
export interface Sessions {
  current?: Session;
  open(call: Call, options: RequestOptions): Promise<Session>;
}

/** Checks a tool against its pinned definition, and calls it once. */
export async function callTool(server: Server, sessions: Sessions, order: Order, call: Call): Promise<Outcome> {
  const { undo } = order.tool;
  const [definition, input] =
    order.undoes && undo
      ? [undo.definition, undoInput(undo.input, order.input, order.undoes.output)]
      : [order.tool.definition, order.input];
  const who = `The MCP server ${server.domain}`;
  const line = new Line(order, `${who} is at work.`, Date.parse(call.context.deadline) - LAST_MS);
  let wasSent = false;

  async function attempt(): Promise<Outcome> {
    const { session, tools } = await listed(sessions, call, line.signal, order.writes || order.onlyChecks);
    const found = tools.find(({ name }) => name === definition.name);
    if (!isDeepStrictEqual(found, definition)) {
      const fix = `An operator must review that with \`skillhand skill import --domain ${server.domain}\`.`;
      return replied(
        412,
        `${who} has ${found ? 'changed' : 'removed'} its tool ${definition.name} since it was imported, so it was not called. ${fix}`,
      );
    }
    if (order.onlyChecks) return replied(200, 'Healthy.');
    if (Date.now() > order.beginBy) return { kind: 'not_started', message: `${who} took too long to start.` };

    line.signal.throwIfAborted();
    line.heard();
    wasSent = true;
    const answer = await converse(server, session, line, definition, input, order.resume);
    if ('outcome' in answer) return answer.outcome;
    if (answer.result.isError)
      return replied(422, `${who} says: ${excerpt(textOf(answer.result), 1_000) || 'the call failed.'}`);
    const data = await dataOf(definition.name, answer.result, call);
    if (Buffer.byteLength(JSON.stringify(data)) > MAX_DATA_BYTES)
      throw new Error(`its result is over ${MAX_DATA_BYTES / 1e6} MB`);
    return replied(200, `${who} ran ${definition.name}.`, data);
  }

  const outcome = await attempt().catch(async (error: unknown) => {
    const reason = sessions.current?.explain(error) ?? String(error);
    const stopped = line.signal.aborted ? String(line.signal.reason) : undefined;
    const failed = outcomeOfFailure({ who, error, reason, wasSent, stopped }, order);
    // A connection that has failed once is not trusted with the next call.
    if (failed.kind !== 'replied') void sessions.current?.close();
    if (!server.url || !call.context.connection || failed.kind !== 'replied') return failed;
    const challenge = await challengeIn(error, server.url);
    // A health check is nobody's, so it has no token.
    const isExpected = order.onlyChecks && failed.reply.code === 401;
    const reply = isExpected
      ? { code: 200, message: `${who} asks for a sign-in, as it should. Its tools were not compared.` }
      : failed.reply;
    return { ...failed, reply, challenge };
  });
  await line.end(outcome);
  return outcome;
}

/** A warm connection may have been ended by the other side. To list changes nothing, so that is tried on a new one. */
async function listed(
  sessions: Sessions,
  call: Call,
  signal: AbortSignal,
  fresh: boolean,
): Promise<{ session: Session; tools: ToolDefinition[] }> {
  const options = { signal, timeout: NO_LIMIT_MS };
  const warm = sessions.current;
  const session = await sessions.open(call, options);
  try {
    return { session, tools: await session.tools(options, fresh) };
  } catch (error) {
    if (session !== warm || signal.aborted || [403, 429].includes(statusOf(error))) throw error;
    await session.close();
    return listed(sessions, call, signal, fresh);
  }
}
