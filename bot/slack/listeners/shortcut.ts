/**
 * The message shortcut: a menu of templates, then the form of the one that was picked. A form's metadata is too small
 * for a message, so that waits in the state table for a day:
 *
 *   shortcut#TRIGGER   message   a `Held`
 */

import type { MessageShortcut, ViewResponseAction, ViewSubmitAction } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import { faultOfTemplate, findTemplate } from '../../catalog/templates/catalog.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Thread } from '../../engine/record/threads.ts';
import { say, type Translate, translator, type Words } from '../../language/line.ts';
import type { Edge } from '../edge.ts';
import { formModal, noticeModal, readModal } from '../modal.ts';
import { messageText, readMessage } from '../read-message.ts';
import { label } from '../render/blocks.ts';
import { startFromForm } from './forms.ts';
import { filesFrom, type Source, valuesFrom } from './prefill.ts';

export const PICKER = 'pick_template';
export const MESSAGE_FORM = 'message_form';

interface Held extends Source {
  version: 1;
  place: Thread;
}

/** The metadata of both modals. */
interface Ticket {
  key: string;
  template?: string;
}

const HOLD_MS = 86_400_000;
/** What a text input holds. */
const MAX_TEXT_LENGTH = 3_000;

export async function onShortcut({ door, workspace }: Edge, body: MessageShortcut): Promise<void> {
  const operations = door.as({ via: 'command', user: body.user.id, channel: body.channel.id, isPrivate: true });
  const t = translator(await operations.language());
  const turnedAway = await operations.refusal();
  const templates = turnedAway ? [] : (await operations.offered()).templates;
  const refusal = turnedAway ?? (templates.length > 0 ? '' : say('help.noTemplates'));
  const key = `shortcut#${body.trigger_id}`;
  const held = hold(body);
  if (!refusal) await door.state.put(key, 'message', held, { expiresAt: door.now() + HOLD_MS });
  const view = refusal ? notice(t, refusal) : picker(t, templates, held.place, { key });
  await workspace.client.views.open({ trigger_id: body.trigger_id, view });
}

export async function onPick(edge: Edge, { view, user }: ViewSubmitAction): Promise<ViewResponseAction> {
  const t = await translatorFor(edge, user.id);
  const ticket: Ticket = { ...JSON.parse(view.private_metadata), template: readModal(view).given.values.template };
  const found = await redeem(edge, ticket);
  return { response_action: 'update', view: 'fault' in found ? notice(t, found.fault) : form(t, found, ticket) };
}

export async function onMessageFormSubmit(edge: Edge, body: ViewSubmitAction): Promise<ViewResponseAction | undefined> {
  const { view } = body;
  const found = await redeem(edge, JSON.parse(view.private_metadata));
  if ('fault' in found)
    return { response_action: 'update', view: notice(await translatorFor(edge, body.user.id), found.fault) };
  const { template, held } = found;
  const { given } = readModal(view);
  for (const [parameter, files] of filesFrom(template.parameters, held))
    given.attachments.push(...files.map((file) => ({ file, parameter })));
  return startFromForm(edge, body, held.place, { kind: 'template', name: template.name }, given);
}

function hold({ team, channel, message }: MessageShortcut): Held {
  const { ts, thread_ts: thread = ts } = message;
  const inThread = thread === ts ? '' : `?thread_ts=${thread}&cid=${channel.id}`;
  return {
    version: 1,
    place: { channel: channel.id, thread },
    text: messageText(message).slice(0, MAX_TEXT_LENGTH + 1),
    link: `https://${team?.domain ?? 'app'}.slack.com/archives/${channel.id}/p${ts.replace('.', '')}${inThread}`,
    files: readMessage(message).files,
  };
}

async function redeem({ door }: Edge, ticket: Ticket): Promise<{ template: Template; held: Held } | { fault: Words }> {
  const { key, template: name = '' } = ticket;
  const held = await door.state.get<Held>(key, 'message');
  const template = findTemplate(door.catalog(), name);
  const fault = faultOfTemplate(door.catalog(), name);
  if (held && template && !fault) return { template, held };
  return { fault: fault ?? say('shortcut.expired') };
}

function picker(t: Translate, templates: Template[], place: Thread, ticket: Ticket): ModalView {
  const names = templates.map(({ name }) => name);
  const schema = { properties: { template: { title: t('shortcut.template'), enum: names } }, required: ['template'] };
  const intro = t('shortcut.intro');
  const view = formModal(t, t('shortcut.title'), intro, schema, { starts: { kind: 'template', name: '' }, place });
  return {
    ...view,
    callback_id: PICKER,
    private_metadata: JSON.stringify(ticket),
    submit: label(t('button.next'), 24),
  };
}

/** Slack cannot prefill a file input, so a parameter that the message's files fill is named instead of asked for. */
function form(t: Translate, { template, held }: { template: Template; held: Held }, ticket: Ticket): ModalView {
  const { name, description, parameters } = template;
  const files = filesFrom(parameters, held);
  const values = valuesFrom(parameters, held);
  const unused = held.files.filter((file) => ![...files.values()].flat().includes(file));
  const isCut = held.text.length > MAX_TEXT_LENGTH && Object.values(values).includes(held.text);
  const intro = [
    description,
    ...[...files].map(([parameter, placed]) => `${parameter}: ${placed.map((it) => it.name).join(', ')}`),
    ...(unused.length > 0 ? [t('shortcut.unused', { files: unused.map((it) => it.name) })] : []),
    ...(isCut ? [t('shortcut.cut', { count: MAX_TEXT_LENGTH })] : []),
  ];
  const asked = Object.entries(parameters.properties ?? {}).filter(([parameter]) => !files.has(parameter));
  const schema = { ...parameters, properties: Object.fromEntries(asked) };
  const purpose = { starts: { kind: 'template', name }, place: held.place } as const;
  const view = formModal(t, name, intro.join('\n'), schema, purpose, values);
  return { ...view, callback_id: MESSAGE_FORM, private_metadata: JSON.stringify(ticket) };
}

function notice(t: Translate, words: Words): ModalView {
  return noticeModal(t, t('shortcut.title'), words);
}

async function translatorFor({ door }: Edge, user: string): Promise<Translate> {
  return translator(await door.as({ via: 'command', user, channel: user, isPrivate: true }).language());
}
