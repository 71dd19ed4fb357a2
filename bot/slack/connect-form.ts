import type { ViewResponseAction, ViewSubmitAction } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import { wordsFor } from '../errors.ts';
import { type Translate, translator } from '../language/line.ts';
import type { Edge } from './edge.ts';
import { code } from './markup.ts';
import { readModal } from './modal.ts';
import { context, label, section, sections } from './render/blocks.ts';

export const CONNECT_FORM = 'connect';

/** The link is in a form and never in a message, which could be shared with two clicks. */
export function connectForm(t: Translate, run: string, name: string, link: string, scopes: string[]): ModalView {
  const signIn = {
    type: 'button',
    text: label(t('button.signIn'), 75),
    action_id: 'sign_in',
    url: link,
    style: 'primary',
  } as const;
  return {
    type: 'modal',
    callback_id: CONNECT_FORM,
    private_metadata: JSON.stringify({ run, name }),
    title: label(t('connect.title', { name }), 24),
    submit: label(t('connect.finish'), 24),
    close: label(t('button.close'), 24),
    blocks: [
      section(t('connect.first', { name }), signIn),
      ...sections(scopes.length > 0 ? [t('connect.scopes', { scopes: scopes.map(code).join(' ') })] : []),
      {
        type: 'input',
        block_id: 'code',
        optional: true,
        label: label(t('connect.code'), 200),
        element: { type: 'plain_text_input', action_id: 'value' },
      },
      context(t('connect.ownCodeOnly')),
    ],
  };
}

export async function onConnectSubmit(
  { door }: Edge,
  { view, user }: ViewSubmitAction,
): Promise<ViewResponseAction | undefined> {
  const { run, name } = JSON.parse(view.private_metadata);
  const operations = door.as({ via: 'command', user: user.id, channel: user.id, isPrivate: true });
  try {
    await operations.confirmConnection(run, name, String(readModal(view).given.values.code ?? ''));
    return undefined;
  } catch (error) {
    return {
      response_action: 'errors',
      errors: { code: translator(await operations.language(run)).word(wordsFor(error)) },
    };
  }
}
