import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Edge } from '../../slack/edge.ts';

/** The SDK is loaded at the first request, so a bot that nobody uses this way does not pay for it. */
export function mcpListener(edge: Edge): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const onerror = (err: unknown): void => edge.door.log.error({ err }, 'An MCP request failed');
  return async (request, response) => {
    const [{ toNodeHandler }, { answerMcp }] = await Promise.all([
      import('@modelcontextprotocol/node'),
      import('../../mcp/endpoint.ts'),
    ]);
    await toNodeHandler({ fetch: (it) => answerMcp(edge, it) }, { onerror })(request, response);
  };
}
