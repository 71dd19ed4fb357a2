import { readdirSync } from 'node:fs';

export function fileName(number: number, kind: 'log' | 'ldb'): string {
  return `${String(number).padStart(6, '0')}.${kind}`;
}

/** Oldest first. */
export function logNumbers(store: string): number[] {
  const logs = readdirSync(store).filter((name) => /^\d+\.log$/.test(name));
  return logs.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}

/** Leaves out LevelDB's diary, and its lock: a process loses that by so much as reading it. */
export function dataFiles(store: string): string[] {
  return readdirSync(store).filter((name) => /^(CURRENT|MANIFEST-\d+|\d+\.(log|ldb))$/.test(name));
}
