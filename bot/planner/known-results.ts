import type { FileRef } from '../skill-api/protocol.ts';
import { filesIn } from '../store/files/run-files.ts';
import type { Brief, StepResult } from './planner.ts';

/** What the model can point at: results by step name, and files by a name that no other file has. */
export interface Known {
  results: Map<string, StepResult>;
  /** Leaves out the files of private results, which only a reference reaches. */
  files: Map<string, FileRef>;
  nameOf(file: FileRef): string;
}

/** The name of a step of an earlier request in the thread. */
export function earlierStep(turn: number, index: number): string {
  return `earlier_${turn + 1}_${index + 1}`;
}

export function knownIn(brief: Brief): Known {
  const earlier = brief.history.flatMap((turn, at) =>
    turn.results.map((result, index) => [earlierStep(at, index), result] as const),
  );
  // In this order a file keeps its name from round to round, and the newest attachment has the plain one.
  const shown = [
    ...brief.files,
    ...brief.history.toReversed().flatMap((turn) => [...turn.files, ...returnedFiles(turn.results)]),
    ...brief.rounds.flatMap(({ nominations }, round) => [
      ...returnedFiles(nominations.flatMap(({ step }) => brief.results[step] ?? [])),
      ...(brief.replies[round]?.files ?? []),
    ]),
  ];
  const files = new Map<string, FileRef>();
  const names = new Map<string, string>();
  for (const file of shown) {
    if (names.has(file.id)) continue;
    let name = file.name;
    for (let count = 2; files.has(name); count += 1) name = file.name.replace(/(\.[^.]*)?$/, ` (${count})$1`);
    files.set(name, file);
    names.set(file.id, name);
  }
  const results = new Map([...earlier, ...Object.entries(brief.results)]);
  return { results, files, nameOf: (file) => names.get(file.id) ?? file.name };
}

function returnedFiles(results: StepResult[]): FileRef[] {
  return results.flatMap((result) => (result.private ? [] : filesIn(result.output)));
}

/** What the requester attached, to the request or to a reply. */
export function attachments(brief: Brief): FileRef[] {
  return [...brief.files, ...Object.values(brief.replies).flatMap((reply) => reply.files)];
}
