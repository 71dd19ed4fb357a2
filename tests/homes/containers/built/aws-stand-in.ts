import { folderStorage } from '../../../../bot/skill-api/folder-storage.ts';
import type { StorageGrant } from '../../../../bot/skill-api/protocol.ts';
import { serve } from '../../../support/loopback-server.ts';

const PREFIX = 'channel/';

/** The little of S3 and Secrets Manager that the skill runtime calls, so that an image must load both clients. */
export async function startAws(storageFolder: string, secrets: Record<string, string>) {
  const storage = folderStorage(storageFolder);

  async function listing(prefix: string) {
    const objects = (await storage.list(prefix.slice(PREFIX.length))).map(
      ({ key, size }) => `<Contents><Key>${PREFIX}${key}</Key><Size>${size}</Size></Contents>`,
    );
    return `<ListBucketResult>${objects.join('')}</ListBucketResult>`;
  }

  const server = await serve(async ({ method, path, body }, response) => {
    if (method === 'POST') {
      return response.end(JSON.stringify({ SecretString: secrets[JSON.parse(body).SecretId.split(':').pop()] }));
    }
    const { pathname, searchParams } = new URL(path, server.url);
    if (searchParams.has('list-type')) return response.end(await listing(searchParams.get('prefix') ?? ''));
    const key = decodeURIComponent(pathname).slice(`/bucket/${PREFIX}`.length);
    if (method === 'PUT') await storage.put(key, Buffer.from(body));
    if (method === 'DELETE') await storage.delete(key);
    const bytes = method === 'GET' ? await storage.get(key) : '';
    return response.writeHead(bytes === undefined ? 404 : 200).end(bytes ?? '<Error><Code>NoSuchKey</Code></Error>');
  });

  const credentials = { accessKeyId: 'test', secretAccessKey: 'test', sessionToken: 'test' };
  const arns = Object.keys(secrets).map((name) => [`${name}_ARN`, `arn:aws:secretsmanager:eu-west-1:1:secret:${name}`]);
  return {
    env: {
      ...Object.fromEntries(arns),
      AWS_ENDPOINT_URL: server.url,
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    grant: (writable: boolean): StorageGrant => ({
      kind: 's3',
      bucket: 'bucket',
      prefix: PREFIX,
      region: 'eu-west-1',
      writable,
      credentials,
    }),
  };
}
