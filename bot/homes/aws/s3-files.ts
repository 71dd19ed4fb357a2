import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  NoSuchKey,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
  type S3ClientConfig,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { Chunks, FileStore } from '../../store/files/file-store.ts';

export function s3Files(bucket: string, options: S3ClientConfig): FileStore {
  // By default a signed PUT would carry the checksum of an empty body, and refuse every other.
  const client = new S3Client({
    ...options,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  });
  const at = (key: string): { Bucket: string; Key: string } => ({ Bucket: bucket, Key: key });

  async function read(key: string): Promise<Chunks | undefined> {
    try {
      return (await client.send(new GetObjectCommand(at(key)))).Body?.transformToWebStream();
    } catch (error) {
      if (error instanceof NoSuchKey) return undefined;
      throw error;
    }
  }

  return {
    async put(key, content) {
      if (content instanceof Uint8Array) {
        await client.send(new PutObjectCommand({ ...at(key), Body: content }));
      } else {
        // Each part in the queue is 5 MB in memory.
        const Body = Readable.from(content, { objectMode: false });
        await new Upload({ client, params: { ...at(key), Body }, queueSize: 2 }).done();
      }
    },

    async get(key) {
      const chunks = await read(key);
      return chunks && buffer(chunks);
    },

    read,

    async delete(key) {
      await client.send(new DeleteObjectCommand(at(key)));
    },

    async *list(prefix) {
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: prefix })) {
        yield* Contents.flatMap(({ Key }) => Key ?? []);
      }
    },

    signedUrl(method, key, lifetimeMs) {
      const command = method === 'GET' ? new GetObjectCommand(at(key)) : new PutObjectCommand(at(key));
      return getSignedUrl(client, command, { expiresIn: Math.ceil(lifetimeMs / 1000) });
    },
  };
}
