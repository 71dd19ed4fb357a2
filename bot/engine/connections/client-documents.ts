/**
 * Client ID metadata documents: the bot's id at a service is the address of a page that describes it. The import is a
 * client of its own, so that no program on a person's machine can be sent a code in the bot's name.
 */
import type { Config } from '../../catalog/config/config.ts';

export const CLIENT_DOCUMENTS = { bot: '/client-metadata.json', import: '/import-metadata.json' } as const;

/** Where the import waits for the browser, on any port of 127.0.0.1. */
export const IMPORT_CALLBACK = '/connect';

type Client = keyof typeof CLIENT_DOCUMENTS;

/** A service reads one only over HTTPS. */
export function documentUrl(client: Client, origin = ''): string | undefined {
  return origin.startsWith('https:') ? origin + CLIENT_DOCUMENTS[client] : undefined;
}

/** The document at `path`, if there is one. */
export function clientDocument({ connections = {} }: Config, path: string, origin?: string): object | undefined {
  const client = path === CLIENT_DOCUMENTS.import ? 'import' : 'bot';
  const id = documentUrl(client, origin);
  const callbacks = Object.entries(connections)
    .filter(([, it]) => !it.client_id && it.client_document !== false)
    .map(([name]) => `${origin}/connect/${name}`);
  const redirectUris = client === 'import' ? [`http://127.0.0.1${IMPORT_CALLBACK}`] : callbacks;
  if (!id || redirectUris.length === 0) return undefined;
  return { client_id: id, ...clientMetadata(redirectUris), token_endpoint_auth_method: 'none' };
}

export function clientMetadata(redirectUris: string[]): Record<string, string | string[]> {
  return {
    client_name: 'Skillhand',
    application_type: redirectUris.every((it) => it.startsWith('https:')) ? 'web' : 'native',
    redirect_uris: redirectUris,
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
  };
}
