import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, statfsSync, statSync, truncateSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

/** A real file system that can be filled, for the tests of a file. Where it cannot be mounted it is a plain folder. */
export function smallDisk(megabytes: number) {
  const path = mkdtempSync(join(tmpdir(), 'skillhand-disk-'));
  const mount = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m,mode=700`, 'tmpfs', path]);
  const isMounted = mount.status === 0;
  if (!isMounted) console.warn(`NO FULL DISK IS TESTED, as a tmpfs cannot be mounted: ${mount.error ?? mount.stderr}`);
  afterAll(() => {
    if (isMounted) spawnSync('umount', ['--lazy', path]);
    rmSync(path, { recursive: true, force: true });
  });

  const filler = join(path, 'filler');
  return {
    path,
    isMounted,
    /** Takes all the room but so many bytes. */
    fill(spareBytes = 0) {
      if (!isMounted) throw new Error('Only a disk of its own may be filled.');
      const file = openSync(filler, 'a');
      const chunk = Buffer.alloc(1024 * 1024);
      try {
        for (;;) writeSync(file, chunk);
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      } finally {
        closeSync(file);
      }
      truncateSync(filler, Math.max(statSync(filler).size - spareBytes, 0));
    },
    /** Leaves room in the files that are there, and none for a new file or folder. */
    limitFiles(isLimited: boolean) {
      const { files, ffree } = statfsSync(path);
      execFileSync('mount', ['-o', `remount,nr_inodes=${isLimited ? files - ffree : 100_000}`, path]);
    },
    free: () => rmSync(filler, { force: true }),
  };
}
