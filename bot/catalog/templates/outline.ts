import type { StepSpec } from './step-spec.ts';

/** A step's place in the graph that people are shown. */
export interface Outline {
  /** `id@version`, or the kind of a step that calls no skill. */
  skill: string;
  needs: string[];
  /** It runs after all the others, however they ended. */
  finally?: true;
}

/** It only carries values into an inner template. */
export function isHidden(spec: StepSpec | undefined): boolean {
  return spec?.kind === 'value' && !spec.template;
}

/** What a hidden step needs stands in its place. An inner template's clean-up is shown where it normally runs. */
export function outlineOf(spec: StepSpec, specOf: (name: string) => StepSpec | undefined): Outline {
  const shown = (name: string): string[] =>
    isHidden(specOf(name)) ? (specOf(name)?.needs.flatMap(shown) ?? []) : [name];
  return {
    skill: spec.kind === 'call' ? spec.skill : spec.kind === 'value' ? 'template' : spec.kind,
    needs: [...new Set([...spec.needs, ...(spec.after ?? [])].flatMap(shown))],
    ...(spec.finally && !spec.after && { finally: true }),
  };
}
