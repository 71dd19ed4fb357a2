import type { CustomRoute } from '@slack/bolt';
import { CLIENT_DOCUMENT_PATHS } from '../../operations/front-door.ts';
import { clientDocumentPage, connectPage } from '../../slack/connect-page.ts';
import type { Edge } from '../../slack/edge.ts';

/** What editors, browsers and sign-in services ask for. The playground serves these too, as its address is the one that people know. */
export function openRoutes(edge: Edge): CustomRoute[] {
  const { door } = edge;
  const onerror = (err: unknown): void => door.log.error({ err }, 'A request from an editor or a browser failed');
  return [
    {
      path: '/mcp',
      method: ['POST', 'GET', 'DELETE'],
      // The SDK is loaded at the first request, so a bot that nobody uses this way does not pay for it.
      async handler(request, response) {
        const [{ toNodeHandler }, { answerMcp }] = await Promise.all([
          import('@modelcontextprotocol/node'),
          import('../../mcp/endpoint.ts'),
        ]);
        await toNodeHandler({ fetch: (it) => answerMcp(edge, it) }, { onerror })(request, response);
      },
    },
    {
      path: '/connect/:name',
      method: 'GET',
      async handler({ params, url = '' }, response) {
        const query = new URLSearchParams(url.replace(/^[^?]*/, ''));
        const page = await connectPage(door, String(params?.name), query).catch(onerror);
        response.writeHead(page?.statusCode ?? 500, page?.headers).end(page?.body);
      },
    },
    ...CLIENT_DOCUMENT_PATHS.map(
      (path): CustomRoute => ({
        path,
        method: 'GET',
        handler(_, response) {
          const { statusCode, headers, body } = clientDocumentPage(door, path, edge.origin);
          response.writeHead(statusCode, headers).end(body);
        },
      }),
    ),
  ];
}
