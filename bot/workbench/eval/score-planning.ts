import { isRecord } from '../../is-record.ts';
import type { Brief, Nomination, Round, Tool } from '../../planner/planner.ts';
import type { Router, Shortlist } from '../../planner/router/router.ts';
import { isFileRef } from '../../store/files/run-files.ts';
import type { Case } from './cases.ts';

/** A case as the opening request of a thread. No skill runs, so its files need only names. */
export function briefFor(it: Case, tools: ReadonlyMap<string, Tool>, router: Router, shortlist: Shortlist): Brief {
  return {
    text: it.text,
    files: (it.files ?? []).map((name, index) => ({ id: `eval.${index}`, name, size: 1, sha256: '0'.repeat(64) })),
    timezone: 'UTC',
    now: Date.now(),
    history: [],
    shortlist,
    rounds: [],
    results: {},
    replies: {},
    tools,
    search: (text) => router.shortlist({ text }),
  };
}

/** The skills that a round called, even if their arguments were refused to the end. */
export function chosenIn({ nominations, rejections }: Round, tools: ReadonlyMap<string, Tool>): string[] {
  const called = nominations.length > 0 ? nominations : rejections.filter(({ tool }) => tools.has(tool)).slice(-1);
  return [...new Set(called.map(({ tool }) => tool))];
}

/** Scores the first round. Of several skills, some may have to wait for a result, so any part of them is right. */
export function scorePlanning(it: Case, round: Round, tools: ReadonlyMap<string, Tool>): Record<string, number> {
  const { nominations, rejections, failure } = round;
  const chosen = chosenIn(round, tools);
  const isRight = chosen.length > 0 ? chosen.every((id) => it.skills.includes(id)) : it.skills.length === 0 && !failure;
  const marks: Record<string, number> = { right_skill: Number(isRight) };
  if (chosen.length > 0) {
    const isValid = ({ tool, askFor }: Nomination): boolean =>
      askFor.every((name) => tools.get(tool)?.sensitive?.includes(name));
    const valid = nominations.length > 0 && nominations.every(isValid);
    marks.valid_at_first = Number(valid && rejections.length === 0);
    marks.valid_after_correction = Number(valid);
  }
  const { params } = it;
  if (params && it.skills.length > 0) {
    marks.right_arguments = Number(isRight && nominations.some(({ input }) => satisfies(input, params)));
  }
  return marks;
}

function satisfies(input: Record<string, unknown>, params: Record<string, unknown>): boolean {
  return Object.entries(params).every(([name, acceptable]) =>
    [acceptable].flat().some((label) => matches(input[name] ?? null, label)),
  );
}

/** Text is compared without case, a file by its name, and an object's label may list values for each key. */
function matches(value: unknown, label: unknown): boolean {
  if (isFileRef(value)) return value.name === label;
  if (typeof value === 'string' && typeof label === 'string')
    return value.trim().toLowerCase() === label.trim().toLowerCase();
  if (Array.isArray(value) && Array.isArray(label)) {
    return value.length === label.length && value.every((item, index) => matches(item, label[index]));
  }
  if (!isRecord(value) || !isRecord(label)) return value === label;
  return Object.entries(label).every(([key, part]) => matches(value[key], part) || satisfies(value, { [key]: part }));
}
