import { describeProblem } from '../../catalog/registry/registry.ts';
import { columns, EXIT, paint, print, printJson, tell } from '../output.ts';
import { readCatalog } from '../read-catalog.ts';
import { type Change, changesBetween } from './changes.ts';
import { type Report, reachOf, readReport, reportOf } from './report.ts';

export async function permissions({ json, since }: { json?: boolean; since?: string }): Promise<number> {
  const earlier = since === undefined ? undefined : await readReport(since);
  const { registry } = await readCatalog();
  if (registry.problems.length > 0) {
    for (const problem of registry.problems) tell(describeProblem(problem));
    tell('There is no report, since it would leave out what did not load. Mend that first.');
    return EXIT.failed;
  }

  const report = reportOf(registry.skills);
  const changes = earlier && changesBetween(earlier, report);
  if (json) printJson({ ...report, changes });
  else if (changes) print(changes.map(describeChange).join('\n') || `No skill's reach has changed since ${since}.`);
  else print(describeReport(report));
  return EXIT.ok;
}

function describeReport({ skills }: Report): string {
  const rows = skills.flatMap((entry) => {
    const [first = 'only its input', ...more] = reachOf(entry);
    const heading = [`${entry.id}@${entry.version}`, entry.effect, entry.permission];
    return [[...heading, first], ...more.map((reach) => ['', '', '', reach])];
  });
  const caveat =
    'AWS enforces these limits. One machine only filters the environment, so there skills are trusted code.';
  return `${columns([['SKILL', 'EFFECT', 'PERMISSION', 'REACHES'], ...rows])}\n\n${caveat}`;
}

function describeChange({ id, change, gained, lost }: Change): string {
  return [
    `${paint('bold', id)} (${change})`,
    ...gained.map((right) => paint('yellow', `  + ${right}`)),
    ...lost.map((right) => `  - ${right}`),
  ].join('\n');
}
