import type { UndoCall } from '../../catalog/mcp/undo-call.ts';
import type { EventOf, RunEvent } from '../../engine/record/events.ts';
import { shorten } from '../../shorten.ts';
import { mapFiles } from '../../store/files/run-files.ts';
import { type Entry, ERASED, REMOVED } from '../../store/journal/chain.ts';
import type { Tombstone } from '../../store/journal/purge.ts';
import type { Break } from './check-chain.ts';
import type { AuditRecord } from './record.ts';

const MAX_EVENT_CHARACTERS = 200;

const CHOOSERS = new Map([
  ['name', 'by name'],
  ['keywords', 'by keywords'],
  ['nobody', 'nothing'],
]);

/** A record as labelled lines of plain text, for the CLI and Slack alike. */
export function describeRecord(record: AuditRecord): [label: string, text: string][] {
  const { asked, template, chosen_by: chooser, candidates, calls, decisions, outcome } = record;
  const scores = candidates.map(({ id, score }) => `${id} ${score.toFixed(2)}`).join(', ');
  const choice = [
    CHOOSERS.get(chooser) ?? `by the model ${chooser}`,
    template && `template ${template.name} (${template.digest.slice(0, 12)})`,
    scores && `shortlist: ${scores}`,
  ];
  const lines: [string, string][] = [
    ['Asked', asked],
    ['Chosen', choice.filter(Boolean).join('; ')],
  ];
  if (record.confirmed_in_advance) lines.push(['Decided', 'confirmed in advance']);
  for (const { by, at, decision, tried, reason, calls: shown } of decisions) {
    const steps = shown.length > 0 ? ` (${shown.map(({ step }) => step).join(', ')})` : '';
    if (reason) lines.push(['Refused', `${tried} by ${by} at ${at}${steps}: ${reason}`]);
    else lines.push(['Decided', `${decision} by ${by} at ${at}${steps}`]);
  }
  for (const { step, skill, input, status, op, undo_call: undoCall } of calls) {
    if (op === 'undo') lines.push(['Undo', `${step}: undo of ${skill} ${status}, ${undoText(input, undoCall)}`]);
    else lines.push(['Call', `${step}: ${skill} ${status} ${brief(input)}`]);
  }
  lines.push(['Outcome', outcome]);
  return lines.map(([label, text]) => [label, text.replace(/\s+/g, ' ').trim()]);
}

function undoText(original: unknown, call: UndoCall | undefined): string {
  return call ? `by ${call.tool} ${brief(call.input)}` : `taking back ${brief(original)}`;
}

export function describeBreak({ run, seq, line, problem }: Break): string {
  const place = [line && `Line ${line}`, run && `Run ${run}, event ${seq}`].filter(Boolean).join(': ');
  return place ? `${place}: ${problem}` : problem;
}

type Wording<Type extends RunEvent['type']> = (body: EventOf<Type>) => string;

/** An event that is not worded here shows as its fields. */
const WORDINGS: { [Type in RunEvent['type']]?: Wording<Type> } = {
  requested: ({ user, channel, ask }) => `${user} in ${channel}: ${fields(ask)}`,
  admitted: ({ person, history }) => `${person.kind}${history.length > 0 ? `, following ${history.join(', ')}` : ''}`,
  routed: ({ method, candidates }) => `${method}: ${candidates.map(({ id }) => id).join(', ')}`,
  planned: ({ round: { by, model, nominations, question, answer, failure } }) =>
    `${model ?? by}: ${failure ?? question ?? answer ?? nominations.map(({ tool }) => tool).join(', ')}`,
  steps_added: ({ steps }) => steps.map(({ name }) => name).join(', '),
  leased: ({ worker }) => `worker ${worker}`,
  step_claimed: ({ step, op, input, undoCall }) =>
    op === 'undo' ? `${step}: undo, ${undoText(input, undoCall)}` : `${step}: ${op} ${brief(input)}`,
  step_returned: ({ step, result }) =>
    `${step}: ${result.kind === 'replied' ? `${result.reply.code} ${result.reply.message}` : `${result.kind}, ${result.message}`}`,
  prompted: (prompt) =>
    prompt.kind === 'approval'
      ? `approval by ${[prompt.party].flat().join(' or ')} of ${prompt.calls.map(({ skill, op }) => (op === 'undo' ? `undoing ${skill}` : skill)).join(', ')}`
      : fields(prompt),
};

/** One short line. `audit show --json` has the whole event. */
export function describeEntry({ type, body }: Entry): string {
  if (!body) return '(erased)';
  const { by, length } = body as Tombstone;
  if (type === ERASED) return `by run ${by}${'breaks' in body ? `, which found breaks: ${brief(body.breaks)}` : ''}`;
  if (type === REMOVED) return `${length} events, by run ${by}`;
  return shorten(wordingOf(type, body).replace(/\s+/g, ' '), MAX_EVENT_CHARACTERS);
}

function wordingOf(type: string, body: object): string {
  const wording = WORDINGS[type as RunEvent['type']] as ((body: object) => string) | undefined;
  try {
    return wording ? wording(body) : fields(body);
  } catch {
    // An event that was tampered with may have any shape, and must still be shown.
    return fields(body);
  }
}

function fields(body: object): string {
  // The lines are there in English too.
  const pairs = Object.entries(body)
    .filter(([name]) => name !== 'lines')
    .map(([name, value]) => `${name}=${brief(value)}`);
  return pairs.join(' ');
}

/** JSON in which a file is only its name. */
function brief(value: unknown): string {
  return value === null || value === undefined ? '' : JSON.stringify(mapFiles(value, (file) => file.name));
}
