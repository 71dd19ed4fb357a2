import { DeleteObjectCommand, paginateListObjectsV2, S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import type { LastingStorage } from '../../operations/audit/lasting-storage.ts';
import { storagePrefix } from './names.ts';

export function lastingBucket(bucket: string, options: S3ClientConfig): LastingStorage {
  const client = new S3Client(options);

  async function foldersIn(prefix: string): Promise<string[]> {
    const names: string[] = [];
    for await (const page of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: prefix, Delimiter: '/' })) {
      for (const { Prefix = '' } of page.CommonPrefixes ?? []) names.push(Prefix.slice(prefix.length, -1));
    }
    return names;
  }

  const storage: LastingStorage = {
    domains: () => foldersIn(''),
    channels: async (domain) => (await foldersIn(`${domain}/`)).map(decodeURIComponent),
    async list(shelf, prefix) {
      const root = storagePrefix(shelf);
      const entries = [];
      for await (const page of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: root + prefix })) {
        for (const { Key = '', LastModified = new Date(0) } of page.Contents ?? []) {
          entries.push({ key: Key.slice(root.length), modified: LastModified.toISOString() });
        }
      }
      return entries;
    },
    async delete(shelf, key) {
      await client.send(new DeleteObjectCommand({ Bucket: bucket, Key: storagePrefix(shelf) + key }));
    },
    async clear(shelf) {
      const entries = await storage.list(shelf, '');
      for (const { key } of entries) await storage.delete(shelf, key);
      return entries.length;
    },
  };
  return storage;
}
