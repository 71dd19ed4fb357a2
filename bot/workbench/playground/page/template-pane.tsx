import type { JSX } from 'preact';
import type { TemplateCard } from '../protocol.ts';
import { Graph } from './graph.tsx';
import { IconButton } from './icons.tsx';
import { PaneHeader } from './panes.tsx';
import { useSession } from './session.ts';

/** What a template would do, before anyone runs it. */
export function TemplatePane({ template, channel }: { template: TemplateCard; channel?: string }): JSX.Element {
  const { show, act } = useSession();
  const { name, description, steps } = template;
  async function start(): Promise<void> {
    show({ template: undefined });
    if (channel) await act({ type: 'command', channel, text: `/project run ${name}` });
  }
  return (
    <section class="pane run" aria-label="Template">
      <PaneHeader icon="join" title="Template" subtitle={name}>
        <IconButton icon="close" label="Close template" onClick={() => show({ template: undefined })} />
      </PaneHeader>
      <div class="scroller">
        <header class="run-summary">
          <h3>{name}</h3>
          {channel && (
            <button type="button" class="button primary" onClick={start}>
              Run it here
            </button>
          )}
          <small>{description}</small>
        </header>
        <Graph steps={steps} />
      </div>
    </section>
  );
}
