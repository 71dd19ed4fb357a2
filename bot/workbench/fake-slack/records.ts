import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../errors.ts';

/** Objects of one kind that outlast the process. A change is on disk when its call returns, so before any reply. */
export interface Records<Value> {
  /** In order of key. */
  load(): Value[];
  save(key: string, value: Value): void;
  remove(key: string): void;
}

/** One file for each record, so that a crash or a full disk cannot harm another. With no folder, nothing is kept. */
export function recordsIn<Value>(root: string | undefined, kind: string): Records<Value> {
  if (root === undefined) return { load: () => [], save() {}, remove() {} };
  const folder = join(root, kind);
  return {
    load() {
      const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
      return names.sort().map((name) => {
        const path = join(folder, name);
        try {
          return JSON.parse(readFileSync(path, 'utf8'));
        } catch (error) {
          throw damage(path, `cannot be read (${messageOf(error)})`);
        }
      });
    },
    save(key, value) {
      const draft = join(folder, 'draft');
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(value), { mode: 0o600, flush: true });
      renameSync(draft, join(folder, `${key}.json`));
    },
    remove: (key) => rmSync(join(folder, `${key}.json`), { force: true }),
  };
}

export function damage(path: string, fault: string): UsageError {
  return new UsageError(
    `The playground's workspace is damaged: ${path} ${fault}. Nothing was changed. Restore a backup, ` +
      `or move ${dirname(dirname(path))} away to start with empty channels. The runs are not in it.`,
  );
}
