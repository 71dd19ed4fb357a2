import type { CallToolRequest, CallToolResult, ElicitResult, Progress, Tool } from '@modelcontextprotocol/client';
import { excerpt } from '../../../skill-api/wording.ts';
import type { Input } from '../../registry/json-schema.ts';
import type { ToolDefinition } from '../../registry/source.ts';
import type { Server } from '../file.ts';
import type { Outcome, Resume } from '../mailbox.ts';
import { replied } from './failure.ts';
import type { Line } from './line.ts';
import { questionOf, spend } from './questions.ts';
import type { Session } from './session.ts';

const MAX_ROUNDS = 20;
/** The line keeps the time, since a wait for a person is not the server's silence. */
export const NO_LIMIT_MS = 2 ** 31 - 1;

/** A handshake server asks within the call, which then waits. A stateless one ends the call, and is called again. */
export async function converse(
  { domain }: Server,
  session: Session,
  line: Line,
  { outputSchema: _checkedByTheGate, ...definition }: ToolDefinition,
  input: Input,
  from: Resume = { spent: [] },
): Promise<{ result: CallToolResult } | { outcome: Outcome }> {
  let resume = from;
  session.onQuestion = async (params) => {
    const question = questionOf(domain, params);
    while (question) {
      const answer = spend(question, line.answers, from.spent);
      if (answer) return answer;
      await line.ask(question);
    }
    return { action: 'decline' };
  };
  const options = {
    signal: line.signal,
    timeout: NO_LIMIT_MS,
    toolDefinition: definition as Tool,
    allowInputRequired: true,
    onprogress: (progress: Progress) => line.heard(describeProgress(progress)),
  };

  try {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const spent = [...resume.spent];
      const responses: [string, ElicitResult][] = [];
      for (const [name, request] of Object.entries(resume.inputRequests ?? {})) {
        const question = questionOf(domain, Object(request).params);
        if (!question)
          return { outcome: replied(501, `The MCP server ${domain} asked for something other than a form.`) };
        const answer = spend(question, line.answers, spent);
        if (!answer) return { outcome: { kind: 'asks', question, resume } };
        responses.push([name, answer]);
      }
      const inputResponses = resume.inputRequests && Object.fromEntries(responses);
      const params = { name: definition.name, arguments: input, requestState: resume.requestState, inputResponses };
      const result = await session.call(params as CallToolRequest['params'], options);
      if (result.resultType !== 'input_required') return { result };
      const { requestState, inputRequests } = result as Partial<Resume>;
      resume = { requestState, inputRequests, spent };
    }
    throw new Error(`it had not finished after ${MAX_ROUNDS} rounds`);
  } finally {
    session.onQuestion = undefined;
  }
}

function describeProgress({ progress, total, message }: Progress): string {
  return excerpt(
    [total ? `${progress} of ${total}` : !message && `Progress: ${progress}`, message].filter(Boolean).join(': '),
  );
}
