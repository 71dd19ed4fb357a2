import { fileArity } from '../catalog/registry/json-schema.ts';
import type { Prompt } from '../engine/record/events.ts';
import { choiceOf } from '../engine/report/choice.ts';
import { cellText, columnsOf, type Row } from '../engine/report/results.ts';
import { effectInCapitals, shownArguments } from '../engine/report/shown-arguments.ts';
import type { RunView, StepView } from '../engine/report/view.ts';
import { columns, paint } from './output.ts';

const COLOURS = { completed: 'green', partial: 'yellow', failed: 'red', waiting: 'yellow' } as const;

export function describeRun(view: RunView): string {
  const { id, status, title, steps, reply, waiting_for: prompts } = view;
  const colour = COLOURS[status as keyof typeof COLOURS] ?? 'bold';
  const parts = [
    `${paint(colour, status)}  ${title}  ${paint('dim', id)}`,
    columns(Object.entries(steps).map(([name, step]) => stepLine(name, step))),
    view.repairs.length > 0 ? `I read ${view.repairs.join(', ')}.` : '',
    reply,
    ...view.shown.texts,
    ...view.shown.tables.map(tableText),
    ...prompts.map((prompt) => advice(id, prompt)),
    view.resumable ? `To go on: skillhand project resume ${id}` : '',
  ];
  return parts.filter(Boolean).join('\n\n');
}

export function stepLine(name: string, { status, skill, started_at, ended_at, message }: StepView): string[] {
  const seconds =
    started_at && ended_at ? `${((Date.parse(ended_at) - Date.parse(started_at)) / 1000).toFixed(2)} s` : '';
  return [`  ${name}`, skill, status, status === 'running' ? message : seconds];
}

export function tableText(rows: Row[]): string {
  const names = columnsOf(rows);
  const cells = rows.map((row) => names.map((name) => cellText(row, name) || '-'));
  return columns([names.map((name) => name.toUpperCase()), ...cells]);
}

export function whyText(view: RunView): string {
  const { text, rows } = choiceOf(view);
  return rows.length > 0 ? `${text}\n\n${tableText(rows)}` : String(text);
}

/** What waits, and the command that settles it. */
function advice(id: string, prompt: Prompt): string {
  if (prompt.kind === 'question' && prompt.connection) return 'Only its requester can sign in, from Slack.';
  if (prompt.kind === 'question' && prompt.reading) {
    const resume = `skillhand project resume ${id}`;
    const correct = `To correct it: ${resume} ${prompt.fields ? '--param NAME=VALUE, or ' : ''}--answer TEXT`;
    return prompt.reading.isReady ? `To run it as it is: ${resume} --answer yes\n${correct}` : correct;
  }
  if (prompt.kind === 'question') {
    const fields = Object.entries(prompt.fields?.properties ?? {});
    const options = fields.map(([name, field]) => (fileArity(field) ? `--file ${name}=PATH` : `--param ${name}=VALUE`));
    return `To answer: skillhand project resume ${id} ${options.join(' ') || '--answer TEXT'}`;
  }
  if (prompt.kind === 'trouble')
    return `To go on: skillhand project ${prompt.unknown ? 'settle|' : ''}retry|skip ${id} ${prompt.step}`;

  const calls = prompt.calls.map((call) => {
    const { step, skill, op, undoCall, effect, unknown, missingResults } = call;
    const undo = undoCall ? `undo, by ${undoCall.tool}` : 'undo: takes back the call that was made with this';
    const known = JSON.stringify(shownArguments(call));
    const lacks = missingResults ? `\n    It lacks the result of ${missingResults.join(', ')}.` : '';
    const remarks = (call.remarks ?? []).map((it) => `\n    ${it}`).join('');
    const later = unknown.length > 0 ? `, and not known yet: ${unknown.join(', ')}` : '';
    return `  ${step}: ${skill} (${op === 'undo' ? undo : effectInCapitals(effect)})\n    ${known}${later}${lacks}${remarks}`;
  });
  return [...calls, `To confirm: skillhand project resume ${id} --yes`].join('\n');
}
