import { answerOf } from '../../engine/report/answer.ts';
import type { Actor } from '../../operations/actor.ts';
import type { Renderers, Result, Typed } from '../../operations/commands/command.ts';
import type { Operations } from '../../operations/front-door.ts';
import { shorten } from '../../shorten.ts';
import type { Edge } from '../edge.ts';
import { plain, refusalText } from '../markup.ts';
import { renderRecords } from '../render/audit.ts';
import { button, fallbackText, plainMessage, type Rendered, section } from '../render/blocks.ts';
import {
  renderAbilities,
  renderRuns,
  renderSkill,
  renderSkills,
  renderTemplates,
  renderWhy,
} from '../render/listings.ts';
import { renderReceipt } from '../render/receipt.ts';
import { renderSchedules } from '../render/schedules.ts';
import { openStartForm } from '../start-form.ts';
import type { Usage } from './usage.ts';

interface Replying extends Edge {
  actor: Actor;
  operations: Operations;
  usage: Usage;
  typed: Typed;
  triggerId?: string;
}

const RECORDS_SHOWN = 8;
/** Slack waits three seconds for a command. */
const RECORDS_EXPORTED = 100;
const NO_MATCH = 'No run that you may see here matches.';

const itsMessage = ({ outcome }: { outcome: { message: string } }): Rendered => plainMessage(outcome.message);

/** A run that has started speaks for itself, in its thread. */
export const REPLIES: Renderers<Replying, Rendered | undefined | Promise<Rendered | undefined>> = {
  asked: () => undefined,
  started,
  called: started,
  administered: ({ outcome }, { usage }) =>
    outcome.ok ? undefined : plainMessage(`${outcome.message}\nUse: ${usage.line}`),
  steered: itsMessage,
  cancelled: itsMessage,
  undoing: itsMessage,
  async status({ run: id }, { operations }) {
    const run = await operations.show(id);
    const receipt = renderReceipt(run);
    const { trouble } = answerOf(run);
    return { ...receipt, blocks: [...receipt.blocks, ...plainMessage(shorten(trouble.join('\n'), 2_000)).blocks] };
  },
  why: async ({ run }, { operations }) => renderWhy(await operations.show(run)),
  runs: ({ runs }) => renderRuns(runs),
  templates: ({ templates }) => renderTemplates(templates),
  skills: ({ skills }) => renderSkills(skills),
  abilities: renderAbilities,
  skill: ({ skill }) => renderSkill(skill),
  schedules: ({ shown, total }) => renderSchedules(shown, total),

  async search({ filter }, { operations, actor, typed }) {
    const { items, next } = await operations.search(filter, RECORDS_SHOWN);
    if (items.length === 0) return plainMessage(NO_MATCH);
    return renderRecords(items, actor.isPrivate, next && `/skill audit ${filtersOf(typed, { after: next })}`);
  },

  async export({ filter }, { operations, workspace, actor, typed }) {
    const { items, next } = await operations.search(filter, RECORDS_EXPORTED);
    if (items.length === 0) return plainMessage(NO_MATCH);
    const { jsonLine } = await import('../../operations/audit/export.ts');
    const file = Buffer.from(items.map((record) => `${jsonLine(record)}\n`).join(''));
    const channel = await workspace.conversationOf(actor.user);
    await operations.exportSearch(
      { id: typed.id, channel, search: filtersOf(typed), runs: items.map(({ id }) => id) },
      () => workspace.client.filesUploadV2({ channel_id: channel, file, filename: 'audit.jsonl' }),
    );
    const more = next
      ? ` For the next ${RECORDS_EXPORTED}: /skill audit export ${filtersOf(typed, { after: next })}`
      : '';
    return plainMessage(`I sent you audit.jsonl in our direct messages.${more}`);
  },
};

/** If a parameter is wrong, it says so. If one is only missing, a form asks for it. */
async function started(
  { named, outcome: { ok, errors, missing, values } }: Extract<Result, { named: unknown }>,
  replying: Replying,
): Promise<Rendered | undefined> {
  const { door, operations, actor, usage, typed, triggerId } = replying;
  if (ok) return usage.command.isDirect && plainMessage(`Run ${typed.id} goes on in our direct messages.`);
  const wrong = Object.keys(errors).filter((field) => !missing.includes(field));
  if (wrong.length > 0) return plainMessage(`${wrong.map((field) => errors[field]).join('\n')}\nNothing was started.`);

  const form = await operations.form(named);
  if (form.refusal) return { text: fallbackText(form.refusal), blocks: [section(refusalText(form.refusal))] };
  const text = `${form.title} needs ${missing.join(' and ')}.`;
  const click = { starts: named, values: JSON.stringify(values).length < 1_500 ? values : undefined };
  const offer = {
    text: fallbackText(text),
    blocks: [section(plain(text), button('Open the form', 'start', click, 'primary'))],
  };
  if (!triggerId) return offer;
  // A trigger lasts three seconds, and the button brings a new one.
  return openStartForm(replying, actor, triggerId, named, values).catch((err: unknown) => {
    door.log.warn({ err }, 'A form was not opened');
    return offer;
  });
}

function filtersOf({ options }: Typed, more?: { after: string }): string {
  return Object.entries({ ...options, ...more })
    .map((pair) => pair.join('='))
    .join(' ');
}
