import { join } from 'node:path';
import { fieldProblem } from '../../catalog/compile/field-problem.ts';
import { schemaBreaks } from '../../catalog/compile/index.ts';
import { configProblems } from '../../catalog/config/load-config.ts';
import { playbookWarnings } from '../../catalog/playbooks/open-playbook.ts';
import { describeProblem, folderOf, type Problem, Registry } from '../../catalog/registry/registry.ts';
import type { Catalog } from '../../catalog/templates/catalog.ts';
import { templateWarnings } from '../../catalog/templates/load-templates.ts';
import { allTools } from '../../engine/rights/offered.ts';
import { refusedSchedules } from '../../operations/checks/config.ts';
import { missingConnections, unusedConnections } from '../../operations/checks/connections.ts';
import { loopholesIn } from '../../operations/checks/loopholes.ts';
import { routingWarnings } from '../../planner/router/routing-warnings.ts';
import { EXIT, paint, print, printJson } from '../output.ts';
import { readFolder } from '../read-catalog.ts';

export async function check({ json }: { json?: boolean }): Promise<number> {
  const { catalog, config, dir } = await readFolder();
  const { registry, templates, problems: faults } = catalog;
  const problems = [...faults, ...schemaBreaks(registry.skills), ...missingConnections(catalog, config)];
  const warnings = [
    ...playbookWarnings(registry.skills),
    ...templateWarnings(templates, registry),
    ...unusedConnections(catalog, config, dir),
    ...loopholesIn(catalog, config),
    ...configProblems(dir, refusedSchedules(catalog, config)),
    ...(await routingProblems(catalog)),
  ];
  if (json) printJson({ problems, warnings });
  else {
    for (const problem of problems) print(`${paint('red', 'error')} ${describeProblem(problem)}`);
    for (const warning of warnings) print(`${paint('yellow', 'warning')} ${describeProblem(warning)}`);
    print(
      `Skills: ${registry.skills.length}. Templates: ${templates.length}. Errors: ${problems.length}. Warnings: ${warnings.length}.`,
    );
  }
  return problems.length > 0 ? EXIT.failed : EXIT.ok;
}

/** A skill that is off here may be on where it is deployed, so it is checked with the rest. */
async function routingProblems({ registry, templates, problems }: Catalog): Promise<Problem[]> {
  const allOn = {
    registry: new Registry(registry.skills.map((skill) => ({ ...skill, lacks: [] }))),
    templates: templates.map((template) => ({ ...template, lacks: [] })),
    problems,
  };
  const fileOf = (id: string): string =>
    folderOf(registry.resolve(id)) ?? templates.find(({ name }) => id === `project.${name}`)?.file ?? id;
  return (await routingWarnings(allTools(allOn))).map(({ id, field, message }) =>
    registry.resolve(id)?.source.kind === 'mcp'
      ? fieldProblem(join(fileOf(id), 'mcp.yaml'), `tools.${id.replace(/^.*\./, '')}.${field}`, message)
      : { file: fileOf(id), field, message },
  );
}
