import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Control } from '../../fake-slack/block-kit.ts';
import type { MessageRef } from '../../fake-slack/model.ts';
import { Dialog } from './dialog.tsx';
import { FieldView } from './fields.tsx';
import { isWebLink, Text } from './mrkdwn.tsx';
import { useSession } from './session.ts';

/** Where a control sits: in a message or a view, and in which block. */
export interface Surface {
  message?: MessageRef;
  viewId?: string;
  blockId?: string;
}

/** A button or menu that tells the bot as soon as it is used. */
export function ControlView({ control, surface }: { control: Control; surface: Surface }): JSX.Element {
  const { act } = useSession();
  const [unconfirmed, setUnconfirmed] = useState<string[]>();
  const [isBusy, setBusy] = useState(false);
  const { confirm } = control;

  async function send(value: string[]): Promise<void> {
    setUnconfirmed(undefined);
    setBusy(true);
    if (control.type === 'button' && control.url && isWebLink(control.url))
      window.open(control.url, '_blank', 'noreferrer');
    await act({ type: 'click', ...surface, actionId: control.action_id, value });
    setBusy(false);
  }
  const choose = confirm ? setUnconfirmed : send;

  return (
    <>
      {control.type === 'button' ? (
        <button type="button" class={`button ${control.style ?? ''}`} aria-busy={isBusy} onClick={() => choose([])}>
          <Text of={control.text} />
        </button>
      ) : (
        <FieldView element={control} label={control.placeholder?.text ?? 'More'} onPick={choose} />
      )}
      {confirm && unconfirmed && (
        <Dialog title={confirm.title.text} onClose={() => setUnconfirmed(undefined)}>
          <div class="dialog-body">
            <Text of={confirm.text} />
          </div>
          <footer>
            <button type="button" class="button" onClick={() => setUnconfirmed(undefined)}>
              {confirm.deny.text}
            </button>
            <button type="button" class={`button ${confirm.style ?? 'primary'}`} onClick={() => send(unconfirmed)}>
              {confirm.confirm.text}
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
