import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished } from 'vitest';

/** The official client, on the stateless revision or with a handshake, until the test ends. */
export async function mcpClient(origin: string, token: string, mode: 'auto' | 'legacy' = 'auto') {
  const client = new Client({ name: 'editor', version: '1.0.0' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}
