import { adminsNamedIn, answerOf } from '../../engine/report/answer.ts';
import { list, say, type Translate, type Words } from '../../language/line.ts';
import type { Actor } from '../../operations/actor.ts';
import type { Renderers, Result, Typed } from '../../operations/commands/command.ts';
import type { Operations } from '../../operations/front-door.ts';
import { shorten } from '../../shorten.ts';
import type { Edge } from '../edge.ts';
import { plain, plainWithMentions } from '../markup.ts';
import { renderRecords } from '../render/audit.ts';
import { button, fallbackText, plainMessage, type Rendered, section } from '../render/blocks.ts';
import { renderDryRun } from '../render/dry-run.ts';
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
import { renderSpending } from '../render/spending.ts';
import { renderNewToken, renderTokens } from '../render/tokens.ts';
import { sendSaved } from '../saved-template.ts';
import { openStartForm } from '../start-form.ts';
import { share, stage, textFile } from '../upload.ts';
import type { Usage } from './usage.ts';

interface Replying extends Edge {
  t: Translate;
  actor: Actor;
  operations: Operations;
  usage: Usage;
  typed: Typed;
  triggerId?: string;
}

const RECORDS_SHOWN = 8;
/** Slack waits three seconds for a command. */
const RECORDS_EXPORTED = 100;

function itsMessage({ outcome }: { outcome: { message: Words } }, { t }: Replying): Rendered {
  return plainMessage(t.word(outcome.message));
}

/** A run that has started speaks for itself, in its thread. */
export const REPLIES: Renderers<Replying, Rendered | undefined | Promise<Rendered | undefined>> = {
  asked: () => undefined,
  started,
  called: started,
  saved: ({ saved }, { t, workspace, actor }) => sendSaved(t, workspace, actor, saved),
  dry_run: ({ dry }, { t }) => renderDryRun(t, dry),
  administered: ({ outcome }, { t, usage }) =>
    outcome.ok ? undefined : plainMessage(`${t.word(outcome.message)}\n${t('help.usage', { line: usage.line })}`),
  steered: itsMessage,
  cancelled: itsMessage,
  undoing: itsMessage,
  async status({ run: id }, { t, operations }) {
    const run = await operations.show(id);
    const receipt = renderReceipt(run, t.language);
    const { trouble } = answerOf(run, t.language);
    return { ...receipt, blocks: [...receipt.blocks, ...plainMessage(shorten(trouble.join('\n'), 2_000)).blocks] };
  },
  why: async ({ run }, { t, operations }) => renderWhy(t, await operations.show(run)),
  runs: ({ runs }, { t }) => renderRuns(t, runs),
  templates: ({ templates }, { t }) => renderTemplates(t, templates),
  skills: ({ skills }, { t }) => renderSkills(t, skills),
  abilities: (offer, { t }) => renderAbilities(t, offer),
  skill: ({ skill }, { t }) => renderSkill(t, skill),
  schedules: ({ shown, total }, { t }) => renderSchedules(t, shown, total),
  token: ({ token }, { t, origin = '' }) => renderNewToken(t, token, `${origin}/mcp`),
  tokens: ({ tokens }, { t }) => renderTokens(t, tokens),
  revoked: ({ token }, { t }) => plainMessage(t('token.revoked', { id: token.id })),

  spending: ({ spending }, { t }) => renderSpending(t, spending),

  async search({ filter }, { t, operations, actor, typed }) {
    const { items, next } = await operations.search(filter, RECORDS_SHOWN);
    if (items.length === 0) return plainMessage(t('audit.noMatch'));
    return renderRecords(t, items, actor.isPrivate, next && `/skill audit ${filtersOf(typed, { after: next })}`);
  },

  async export({ filter }, { t, operations, workspace, actor, typed }) {
    const { items, next } = await operations.search(filter, RECORDS_EXPORTED);
    if (items.length === 0) return plainMessage(t('audit.noMatch'));
    const { jsonLine } = await import('../../operations/audit/export.ts');
    const file = textFile('audit.jsonl', items.map((record) => `${jsonLine(record)}\n`).join(''));
    const channel = await workspace.conversationOf(actor.user);
    await operations.exportSearch(
      { id: typed.id, channel, search: filtersOf(typed), runs: items.map(({ id }) => id) },
      async () => share(workspace, { channel }, [await stage(workspace, file)]),
    );
    const more = next && t('audit.nextExport', { count: RECORDS_EXPORTED, filters: filtersOf(typed, { after: next }) });
    return plainMessage(t.word(list('sentences', [t('audit.sent'), more])));
  },
};

/** If a parameter is wrong, it says so. If one is only missing, a form asks for it. */
async function started(
  { named, outcome: { ok, errors, missing, values } }: Extract<Result, { named: unknown }>,
  replying: Replying,
): Promise<Rendered | undefined> {
  const { t, door, operations, actor, usage, typed, triggerId } = replying;
  if (ok) return usage.command.isDirect && plainMessage(t('start.inDirectMessages', { run: typed.id }));
  const wrong = Object.keys(errors).filter((field) => !missing.includes(field));
  if (wrong.length > 0)
    return plainMessage(t.word(list('lines', [...wrong.map((field) => errors[field]), say('start.nothing')])));

  const form = await operations.form(named);
  if (form.refusal) {
    const refusal = t.word(form.refusal);
    return {
      text: fallbackText(refusal),
      blocks: [section(plainWithMentions(refusal, adminsNamedIn([form.refusal])))],
    };
  }
  const text = t('ask.needs', { name: form.title, fields: list('and', missing) });
  const click = { starts: named, values: JSON.stringify(values).length < 1_500 ? values : undefined };
  const offer = {
    text: fallbackText(text),
    blocks: [section(plain(text), button(t('button.openForm'), 'start', click, 'primary'))],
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
