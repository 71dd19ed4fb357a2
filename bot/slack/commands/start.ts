import { findTemplate } from '../../catalog/templates/catalog.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { refusalOfTemplate } from '../../engine/rights/offered.ts';
import { fillForm, type Given, valuesOfPairs } from '../../engine/steer/form.ts';
import { lookUp, type Named } from '../../engine/steer/named-request.ts';
import { plain, refusalText } from '../markup.ts';
import { formModal } from '../modal.ts';
import { button, fallbackText, plainMessage, type Rendered, section } from '../render/blocks.ts';
import type { CommandCall, Edge, Occasion } from './command.ts';

/** Starts a template or a skill. If a parameter is wrong, nothing starts; if one is missing, a form asks for it. */
export async function startNamed(call: CommandCall, named: Named): Promise<Rendered | undefined> {
  const startable = lookUp(call.core.catalog(), named);
  if (typeof startable === 'string') return plainMessage(startable);
  const [, stray] = call.words;
  if (stray !== undefined)
    return plainMessage(`I do not know what "${stray}" is for. Write name=value, with quotes around spaces.`);

  const given = { values: valuesOfPairs(call.pairs), attachments: call.attachments };
  const { errors, missing, values } = await tryToStart(call, call, named, given);
  const wrong = Object.keys(errors).filter((field) => !missing.includes(field));
  if (wrong.length > 0) return plainMessage(`${wrong.map((field) => errors[field]).join('\n')}\nNothing was started.`);
  if (missing.length === 0) return undefined;

  const template = named.kind === 'template' ? findTemplate(call.core.catalog(), named.name) : undefined;
  const refusal = template && refusalOfTemplate(call.core.catalog(), call.policy, call.asker, template);
  if (refusal) return { text: fallbackText(refusal), blocks: [section(refusalText(refusal))] };

  const text = `${startable.title} needs ${missing.join(' and ')}.`;
  const click = { starts: named, values: JSON.stringify(values).length < 1_500 ? values : undefined };
  const offer = {
    text: fallbackText(text),
    blocks: [section(plain(text), button('Open the form', 'start', click, 'primary'))],
  };
  if (!call.triggerId) return offer;
  // A trigger lasts three seconds, and the button brings a new one.
  return openForm(call, call, named, values).catch((err: unknown) => {
    call.core.log.warn({ err }, 'A form was not opened');
    return offer;
  });
}

/** Opens the run if what was given is all in order. */
export async function tryToStart(
  { core }: Edge,
  { runId, via, user, channel, thread, ts }: Omit<Occasion, 'attachments' | 'isPrivate'>,
  named: Named,
  given: Given,
): Promise<ReturnType<typeof fillForm>> {
  const startable = lookUp(core.catalog(), named);
  if (typeof startable === 'string') return { ...given, errors: { '': startable }, missing: [] };
  const { timezone } = await core.directory.person(user);
  const filled = fillForm(core, runId, timezone, startable, given);
  if (Object.keys(filled.errors).length === 0) {
    const { values, attachments, repairs } = filled;
    await openRun(core, runId, {
      via,
      user,
      channel,
      thread,
      ts,
      ask: startable.askWith(values),
      attachments,
      repairs,
    });
  }
  return filled;
}

export async function openForm(
  { core, workspace }: Edge,
  { triggerId = '', channel, thread }: Pick<Occasion, 'triggerId' | 'channel' | 'thread'>,
  named: Named,
  values?: Given['values'],
): Promise<Rendered | undefined> {
  const startable = lookUp(core.catalog(), named);
  if (typeof startable === 'string') return plainMessage(startable);
  const { title, description, input } = startable;
  const view = formModal(title, description, input, { starts: named, place: { channel, thread } }, values);
  await workspace.client.views.open({ trigger_id: triggerId, view });
  return undefined;
}
