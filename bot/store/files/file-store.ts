export type Chunks = AsyncIterable<Uint8Array>;

/** Where files and large values live: S3 on AWS, a folder on one machine. Keys are relative paths. */
export interface FileStore {
  /** Resolves once the content is durable. If the chunks fail, so does this, and the key is left as it was. */
  put(key: string, content: Uint8Array | Chunks): Promise<void>;
  /** For values that are known to be small. A person's file is `read`. */
  get(key: string): Promise<Buffer | undefined>;
  /** The caller must iterate the chunks, since that is what releases the file. It may stop early. */
  read(key: string): Promise<Chunks | undefined>;
  delete(key: string): Promise<void>;
  /** Every key under a prefix that ends in a slash. */
  list(prefix: string): AsyncIterable<string>;
  /** A URL that allows one method on one key, for a short time and with no other credential. */
  signedUrl(method: 'GET' | 'PUT', key: string, lifetimeMs: number): Promise<string>;
}
