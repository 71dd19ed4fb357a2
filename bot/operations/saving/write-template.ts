import { Document, isScalar, visit } from 'yaml';
import { type Catalog, faultOfTemplate, findTemplate } from '../../catalog/templates/catalog.ts';
import { compileTemplate } from '../../catalog/templates/compile-template.ts';
import { readTemplateFile } from '../../catalog/templates/read-file.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Run } from '../../engine/record/run.ts';
import { titleOf } from '../../engine/record/status.ts';
import { UsageError } from '../../errors.ts';
import { say } from '../../language/line.ts';
import { draftOf } from './as-template.ts';

export interface Saved {
  /** The file, as it would be committed. */
  text: string;
  template: Template;
}

/** A run as a template's file, which is loaded once here, so that what is handed over is known to work. */
export function writeTemplate(run: Run, catalog: Catalog, name: string, withProject = true): Saved {
  const draft = draftOf(run, catalog, withProject);
  if (draft.steps.length === 0) throw new UsageError(say('save.noSteps', { run: run.id }));
  const content = { template: name, description: String(titleOf(run)), ...draft };
  const document = new Document(JSON.parse(JSON.stringify(content)));
  document.commentBefore = ` Saved from run ${run.id}. Say in the description when to use it.`;
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });

  const read = readTemplateFile(`${name}.yaml`, text);
  const find = (inner: string): Template | string =>
    findTemplate(catalog, inner) ?? String(faultOfTemplate(catalog, inner));
  const template = compileTemplate(read, catalog.registry, find);
  if (template) return { text, template };
  const faults = read.problems.map(({ field, message }) => [field, message].filter(Boolean).join(': ')).join(' ');
  throw new UsageError(say('save.doesNotLoad', { run: run.id, faults }));
}
