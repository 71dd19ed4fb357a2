import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../package-root.ts';

/** The fields of Skillhand's package.json that its code reads. */
export interface OwnPackage {
  version: string;
  engines: { node: string };
  files: string[];
  /** The shipped skills' libraries, the embedding runtime and CDK. All are optional, so a team installs only those that it uses. */
  peerDependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

export function ownPackage(): OwnPackage {
  return JSON.parse(readFileSync(join(packageRoot(), 'package.json'), 'utf8'));
}
