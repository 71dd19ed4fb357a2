import { messageOf } from '../../errors.ts';
import type { Registry } from '../registry/registry.ts';
import { compileTemplate } from './compile-template.ts';
import type { ReadFile } from './read-file.ts';
import { suggestion } from './suggestion.ts';
import type { Template } from './template.ts';

export type Source = ReadFile & { name: string; file: string; registry?: Registry };

/** Compiles each template after those that it uses. What is wrong with one is added to its source's problems. */
export function compileAll(sources: Map<string, Source>, registry: Registry): Template[] {
  const compiled = new Map<string, Template | undefined>();
  const trail: string[] = [];
  const cycles = new Map<string, string>();

  function find(name: string): Template | string {
    const source = sources.get(name);
    if (!source) return `There is no template "${name}". ${suggestion(name, [...sources.keys()])}`;
    if (trail.includes(name)) {
      const members = trail.slice(trail.indexOf(name));
      const fault = `These templates use each other in a cycle: ${[...members, name].join(' → ')}.`;
      for (const member of members) cycles.set(member, fault);
    } else if (!compiled.has(name)) compiled.set(name, compile(source));
    return compiled.get(name) ?? cycles.get(name) ?? `The template ${name} is broken. Mend ${source.file} first.`;
  }

  function compile(source: Source): Template | undefined {
    trail.push(source.name);
    try {
      const template = compileTemplate(source, source.registry ?? registry, find);
      return (
        template && { ...template, file: source.file, ...(source.warnings?.length && { warnings: source.warnings }) }
      );
    } catch (error) {
      source.problems.push({ file: source.file, message: `The file could not be read: ${messageOf(error)}` });
      return undefined;
    } finally {
      trail.pop();
    }
  }

  return [...sources.keys()].map(find).filter((template) => typeof template !== 'string');
}
