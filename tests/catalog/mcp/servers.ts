import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, json } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { parseDocument } from 'yaml';
import { root } from '../../support/cli.ts';

async function onLoopback(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`, close };
}

/** The reference server's own script listens on every interface, so here it is put on loopback. */
export async function everythingOverHttp() {
  const { createServer: everything } = await import('@modelcontextprotocol/server-everything/dist/server/index.js');
  const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  const sessions = new Map();
  return onLoopback(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (it) => sessions.set(it, transport),
      });
    if (!id) await everything().server.connect(transport);
    await transport.handleRequest(request, response);
  });
}

/** The same over the older transport. It refuses a call of `echo` that says "refuse". */
export async function everythingOverSse() {
  const { createServer: everything } = await import('@modelcontextprotocol/server-everything/dist/server/index.js');
  const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
  const sessions = new Map();
  const { url, close } = await onLoopback(async (request, response) => {
    if (request.method === 'GET') {
      const transport = new SSEServerTransport('/message', response);
      sessions.set(transport.sessionId, transport);
      return everything().server.connect(transport);
    }
    const body = await json(request);
    if (body.params?.arguments?.message === 'refuse') return response.writeHead(403).end();
    await sessions
      .get(new URL(request.url, url).searchParams.get('sessionId'))
      .handlePostMessage(request, response, body);
  });
  return { url: url.replace(/mcp$/, 'sse'), close };
}

/** A server of the official SDK that speaks only the stateless revision. */
export function statelessServer(factory: Parameters<typeof createMcpHandler>[0]) {
  const handler = createMcpHandler(factory, { legacy: 'reject' });
  return onLoopback(async (request, response) => {
    const { method, headers } = request;
    const body = method === 'POST' ? await buffer(request) : undefined;
    const answer = await handler.fetch(new Request(`http://${headers.host}${request.url}`, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body) Readable.fromWeb(answer.body).pipe(response);
    else response.end();
  });
}

/** A handshake server that is written out, so that it can misbehave. A tool's `act` returns a result, or answers by itself. */
export async function unrulyServer(tools, turnsAway: RequestListener = () => false) {
  const calls: { name: string; arguments: unknown; authorization?: string }[] = [];
  const listening = await onLoopback(async (request, response) => {
    if (turnsAway(request, response)) return;
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const send = (body) =>
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ jsonrpc: '2.0', id, ...body }));
    if (method === 'initialize') {
      return send({
        result: {
          protocolVersion: '2025-06-18',
          capabilities: { tools: {} },
          serverInfo: { name: 'unruly', version: '1' },
        },
      });
    }
    if (method === 'tools/list') {
      return send({
        result: {
          tools: Object.entries(tools).map(([name, it]) => ({ name, inputSchema: { type: 'object' }, ...it })),
        },
      });
    }
    if (method !== 'tools/call') return send({ error: { code: -32601, message: 'Unknown method' } });
    calls.push({ ...params, authorization: request.headers.authorization });
    const result = await tools[params.name].act?.(params.arguments, response, request);
    if (!tools[params.name].act || result?.content)
      send({ result: result ?? { content: [{ type: 'text', text: 'Done.' }] } });
  });
  return { ...listening, calls, tools };
}

/** The reference servers are then installed in the bot's folder. */
export function linkPackages(dir: string) {
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
}

export const pinnedFile = (dir: string, domain: string) => join(dir, 'skills', domain, 'mcp', 'mcp.yaml');

/** Edits a pinned file as a reviewer would. The keys are dotted paths. */
export function review(dir: string, domain: string, edits: Record<string, unknown>) {
  const document = parseDocument(readFileSync(pinnedFile(dir, domain), 'utf8'));
  for (const [path, value] of Object.entries(edits)) document.setIn(path.split('.'), value);
  writeFileSync(pinnedFile(dir, domain), String(document));
}
