import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';

/** The suite's own list of the scenarios that a revision requires of one side. */
export function requiredOf(side: 'client' | 'server', revision: string): string[] {
  const folder = join(process.env.CONFORMANCE, '../../@modelcontextprotocol/conformance/requirements');
  return parse(readFileSync(join(folder, `${revision}.yaml`), 'utf8'))[side];
}
