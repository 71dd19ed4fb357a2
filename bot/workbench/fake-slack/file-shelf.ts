import { randomUUID } from 'node:crypto';
import { createReadStream, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from 'node:fs';
import { rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { lookup } from 'mime-types';
import { newId } from './ids.ts';
import { type SlackFile, TEAM, type Upload } from './model.ts';
import { damage, type Records, recordsIn } from './records.ts';

export interface StoredFile {
  file: SlackFile;
  /** A bot's upload is reserved, then sent, then completed. Only complete files can be read. */
  stage: 'reserved' | 'sent' | 'complete' | 'deleted';
  /** Where its bytes are, once it is sent. */
  path: string;
}

/** Where a workspace outlasts its process. */
export interface Keeping {
  folder: string;
  /** For files on their way in. It must be on the same file system, and is the caller's to make and to empty. */
  scratch: string;
}

/** Every file in the workspace. Their bytes are on disk, since the playground shares its process with the bot. */
export class FileShelf {
  readonly #files = new Map<string, StoredFile>();
  readonly #origin: string;
  readonly #keeping?: Keeping;
  readonly #records: Records<SlackFile>;
  #temporary?: string;

  constructor(origin: string, keeping?: Keeping) {
    this.#origin = origin;
    this.#keeping = keeping;
    this.#records = recordsIn(keeping?.folder, 'files');
    for (const file of this.#records.load()) {
      const path = join(this.#bytesFolder(), file.id);
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      if (size !== file.size) throw damage(path, size === undefined ? 'is missing' : 'has changed in size');
      this.#files.set(file.id, { file: this.addressed(file), stage: 'complete', path });
    }
  }

  get(id: string): StoredFile | undefined {
    return this.#files.get(id);
  }

  all(): StoredFile[] {
    return [...this.#files.values()].filter(({ stage }) => stage === 'complete');
  }

  /** The file with the URLs of this server, whose port is new at each start. */
  addressed(file: Omit<SlackFile, 'url_private' | 'url_private_download' | 'permalink'>): SlackFile {
    const [folder, name] = [`${this.#origin}/files-pri/${TEAM.id}-${file.id}`, encodeURIComponent(file.name)];
    return {
      ...file,
      url_private: `${folder}/${name}`,
      url_private_download: `${folder}/download/${name}`,
      permalink: `${this.#origin}/files/${file.user}/${file.id}/${name}`,
    };
  }

  scratchPath(): string {
    return join(this.#keeping?.scratch ?? this.#temporaryFolder(), randomUUID());
  }

  reserve(name: string, user: string, size: number): StoredFile {
    const mimetype = lookup(name) || 'application/octet-stream';
    const filetype = extname(name).slice(1).toLowerCase() || 'binary';
    const file = this.addressed({ id: newId('F'), name, title: name, mimetype, filetype, size, user });
    const stored: StoredFile = { file, stage: 'reserved', path: this.scratchPath() };
    this.#files.set(file.id, stored);
    return stored;
  }

  async receive(stored: StoredFile, content: string | Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    try {
      await writeFile(stored.path, content, { mode: 0o600, flush: this.#keeping !== undefined });
    } catch (error) {
      await rm(stored.path, { force: true });
      throw error;
    }
    stored.file.size = (await stat(stored.path)).size;
    stored.stage = 'sent';
  }

  complete(stored: StoredFile): void {
    const path = join(this.#bytesFolder(), stored.file.id);
    mkdirSync(this.#bytesFolder(), { recursive: true, mode: 0o700 });
    renameSync(stored.path, path);
    stored.path = path;
    this.#records.save(stored.file.id, stored.file);
    stored.stage = 'complete';
  }

  delete(stored: StoredFile): void {
    this.#records.remove(stored.file.id);
    stored.stage = 'deleted';
    rmSync(stored.path, { force: true });
  }

  /** A person's upload, which is complete at once. */
  async add(upload: Upload, user: string): Promise<SlackFile> {
    const given: Exclude<Upload, string> =
      typeof upload === 'string' ? { name: basename(upload), content: { path: upload } } : upload;
    const { name, content, mimetype } = given;
    const stored = this.reserve(name, user, 0);
    if (typeof content === 'string' || content instanceof Uint8Array) await this.receive(stored, content);
    else await this.receive(stored, content instanceof Blob ? content.stream() : chunksOf(content.path));
    stored.file.mimetype = mimetype ?? stored.file.mimetype;
    this.complete(stored);
    return stored.file;
  }

  async close(): Promise<void> {
    if (this.#temporary) await rm(this.#temporary, { recursive: true, force: true, maxRetries: 3 });
  }

  #bytesFolder(): string {
    return join(this.#keeping?.folder ?? this.#temporaryFolder(), 'bytes');
  }

  #temporaryFolder(): string {
    this.#temporary ??= mkdtempSync(join(tmpdir(), 'skillhand-slack-'));
    return this.#temporary;
  }
}

/** Opens the file only when it is read, so that a failure to open it has a listener. */
async function* chunksOf(path: string): AsyncIterable<Uint8Array> {
  yield* createReadStream(path);
}
