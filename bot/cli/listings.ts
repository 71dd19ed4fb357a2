import { describeSchema } from '../catalog/arguments/describe-schema.ts';
import { wallTime } from '../catalog/config/timing.ts';
import type { Manifest } from '../catalog/registry/manifest.ts';
import type { Skill } from '../catalog/registry/registry.ts';
import type { Template } from '../catalog/templates/template.ts';
import type { RunSummary } from '../engine/record/run-index.ts';
import { permissionOf } from '../engine/rights/rights.ts';
import type { TokenView } from '../operations/personal-tokens.ts';
import { costText, type Spending, type Spent } from '../operations/spending.ts';
import type { ScheduleView } from '../operations/triggers/schedule-view.ts';
import { columns, paint } from './output.ts';

export function templatesText(templates: Template[]): string {
  const rows = templates.map(({ name, description, lacks }) => [
    name,
    lacks.length > 0 ? `off: it lacks ${lacks.join(', ')}` : description,
  ]);
  return columns(rows) || 'There are no templates.';
}

export function runsText(runs: RunSummary[]): string {
  return (
    columns(runs.map((run) => [run.id, run.requested_at, run.status, run.user, run.title])) || 'There are no runs yet.'
  );
}

export function schedulesText(schedules: ScheduleView[]): string {
  const rows = schedules.map(({ id, template, cron, timezone, user, channel, next_at: next, last_run: last }) => {
    const state = next ? `next ${wallTime(Date.parse(next), timezone)}` : 'paused';
    return [id, template, cron, timezone, state, user, channel, last ? `last ${last.id} ${last.status}` : ''];
  });
  return columns(rows) || 'There are no schedules.';
}

export function tokensText(tokens: TokenView[]): string {
  const rows = tokens.map(({ id, user, expires_at: end, name = '' }) => [id, user, `until ${end}`, name]);
  return columns(rows) || 'There are no tokens.';
}

export function skillsText(skills: Skill[]): string {
  const row = ({ manifest: { id, version, effect, description }, lacks }: Skill): string[] => [
    id,
    version,
    effect,
    lacks.length > 0 ? paint('dim', `off: it lacks ${lacks.join(', ')}`) : (description.split(/(?<=\.)\s/)[0] ?? ''),
  ];
  return columns([['SKILL', 'VERSION', 'EFFECT', ''], ...skills.map(row)]);
}

export function skillJson({ manifest, isDefault, lacks }: Skill): Manifest & { default: boolean; lacks: string[] } {
  return { ...manifest, default: isDefault, lacks };
}

export function skillText({ manifest, lacks }: Skill): string {
  const { id, version, description, input, uses } = manifest;
  const parameters = Object.entries(input.properties ?? {}).map(([name, field]) => [
    `  ${name}`,
    `${describeSchema(field)}${input.required?.includes(name) ? ', required' : ''}. ${field.description ?? ''}`,
  ]);
  const reach = [
    `network ${uses.network}`,
    ...(uses.connection ? [`the requester's account on ${uses.connection}`] : []),
    ...uses.secrets,
    ...uses.env,
    ...uses.iam.flatMap(({ actions }) => actions),
  ];
  const facts = {
    Off: lacks.length > 0 && `it lacks ${lacks.join(', ')}`,
    Deprecated: manifest.deprecated,
    'Not for': manifest.not_for,
    Effect: `${manifest.effect}${manifest.idempotent ? ', idempotent' : ''}`,
    Permission: permissionOf(manifest),
    Uses: [...reach, ...(uses.storage ? [`storage (${uses.storage})`] : [])].join(', '),
    Limits: [`${manifest.timeout_ms / 1000} s, ${manifest.memory_mb} MB.`, manifest.limits].join(' '),
    Examples: manifest.examples.join(' | '),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return [`${paint('bold', `${id}@${version}`)}\n${description}`, columns(parameters), columns(rows)]
    .filter(Boolean)
    .join('\n\n');
}

export function spendingText({ since, total, by_user, by_channel, by_day }: Spending): string {
  const row = ([name, { requests, prompt_tokens, completion_tokens, cost }]: [string, Spent]): string[] => [
    name,
    ...[requests, prompt_tokens, completion_tokens].map((count) => count.toLocaleString('en')),
    cost === null ? '' : costText(cost),
  ];
  const part = (title: string, rows: Record<string, Spent>): string[][] => [
    [''],
    [title],
    ...Object.entries(rows).map(row),
  ];
  const table = columns([
    [
      `Since ${since.slice(0, 16).replace('T', ' ')} UTC`,
      'REQUESTS',
      'PROMPT TOKENS',
      'REPLY TOKENS',
      total.cost === null ? '' : 'COST',
    ],
    row(['Total', total]),
    ...(total.requests > 0 ? [...part('PERSON', by_user), ...part('CHANNEL', by_channel), ...part('DAY', by_day)] : []),
  ]);
  return total.cost === null ? `${table}\n\nSet prices in skillhand.yaml to see cost.` : table;
}
