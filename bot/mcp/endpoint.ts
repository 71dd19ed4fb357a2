import { createMcpHandler, localhostAllowedOrigins, originValidationResponse } from '@modelcontextprotocol/server';
import type { FrontDoor } from '../operations/front-door.ts';
import { serverFor } from './server.ts';

/** What the MCP surface works with. */
export interface McpEdge {
  door: FrontDoor;
  /** A person's runs ask for approval in their direct messages with the bot. */
  workspace: { directMessagesOf(user: string): Promise<string> };
}

/** Answers one request to `/mcp`. It keeps nothing between two, so any process can answer the next. */
export async function answerMcp({ door, workspace }: McpEdge, request: Request): Promise<Response> {
  const foreignPage = originValidationResponse(request, localhostAllowedOrigins());
  if (foreignPage) return foreignPage;

  const bearer = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  const token = bearer && (await door.identify(bearer));
  if (!token) {
    const cause = bearer ? 'The token is unknown, has expired or was revoked.' : 'Send a bearer token.';
    return refuse(401, 'invalid_token', `${cause} In Slack, /skill token gives you one.`);
  }
  const actor = { via: 'mcp', user: token.user, channel: token.user, isPrivate: true } as const;
  const refusal = await door.as(actor).refusal();
  if (refusal) return refuse(403, 'insufficient_scope', String(refusal));

  const operations = door.as({ ...actor, channel: await workspace.directMessagesOf(token.user) });
  const onerror = (err: Error): void => door.log.info({ reason: err.message }, 'An MCP request was not answered');
  return createMcpHandler(() => serverFor({ operations, token, log: door.log }), { onerror }).fetch(request);
}

function refuse(status: number, error: string, description: string): Response {
  const headers = { 'www-authenticate': `Bearer realm="Skillhand", error="${error}"` };
  return Response.json({ error, error_description: description }, { status, headers });
}
