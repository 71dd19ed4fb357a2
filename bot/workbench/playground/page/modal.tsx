import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { View } from '../../fake-slack/model.ts';
import type { Outcome } from '../protocol.ts';
import { Blocks } from './blocks.tsx';
import { Dialog } from './dialog.tsx';
import { useSession } from './session.ts';

export function Modal({ view }: { view: View }): JSX.Element {
  const { act } = useSession();
  const form = useRef<HTMLFormElement>(null);
  const [outcome, setOutcome] = useState<Outcome>({});
  const [isSending, setSending] = useState(false);
  const viewId = view.id;
  const dismiss = (): void => void act({ type: 'dismiss', viewId });
  const trouble = outcome.problem ?? outcome.warning;

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setSending(true);
    setOutcome(await act({ type: 'submit', viewId }, new FormData(form.current ?? undefined)));
    setSending(false);
  }

  return (
    <Dialog title={view.title?.text ?? ''} onClose={dismiss}>
      <form ref={form} noValidate onSubmit={submit}>
        <div class="dialog-body">
          <Blocks blocks={view.blocks} surface={{ viewId }} errors={outcome.errors} />
          {trouble && <p class="error">{trouble}</p>}
        </div>
        <footer>
          <button type="button" class="button" onClick={dismiss}>
            {view.close?.text ?? 'Cancel'}
          </button>
          {view.submit && (
            <button type="submit" class="button primary" disabled={isSending}>
              {view.submit.text}
            </button>
          )}
        </footer>
      </form>
    </Dialog>
  );
}
