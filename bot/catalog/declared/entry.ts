import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isPair, parseDocument, visit } from 'yaml';
import { packageRoot } from '../../package-root.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { toDeclared } from './declaration.ts';

/**
 * The module that a skill.yaml with `http` or `sql` stands for, which is bundled as a skill.ts would be.
 * Undefined for any other file, or one that is not YAML. Throws a `ManifestError`.
 */
export function declaredEntry(file: string): string | undefined {
  const document = parseDocument(readFileSync(file, 'utf8'), { merge: true, logLevel: 'error' });
  if (document.errors.length > 0 || !(document.has('http') || document.has('sql'))) return undefined;
  refuseBarePlaceholders(document);

  const declared = toDeclared(document.toJS());
  const kind = 'http' in declared ? 'http' : 'sql';
  const module = join(packageRoot(), 'bot', 'catalog', 'declared', 'run', `${kind}-skill.ts`);
  return `import { ${kind}Skill } from ${JSON.stringify(module)};
export default ${kind}Skill(JSON.parse(${JSON.stringify(JSON.stringify(declared))}));`;
}

/** YAML reads `id: {{ id }}` without complaint, as a map whose key is a map. */
function refuseBarePlaceholders(document: Document): void {
  visit(document, {
    Pair(_key, { key }, ancestors) {
      if (!isMap(key)) return;
      const field = ancestors.filter((node) => isPair(node)).map((pair) => String(pair.key));
      throw new ManifestError(field.join('.'), 'starts with a placeholder, so YAML needs quotes: "{{ name }}".');
    },
  });
}
