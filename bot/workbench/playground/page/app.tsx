import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Snapshot } from '../protocol.ts';
import { PictureViewer } from './files.tsx';
import { Modal } from './modal.tsx';
import { ChannelPane, HomePane, ThreadPane } from './panes.tsx';
import { RunPanel } from './run-panel.tsx';
import { sendAction, useSnapshot } from './server.ts';
import { runOf, type Screen, type Session, SessionContext } from './session.ts';
import { Sidebar } from './sidebar.tsx';
import { TemplatePane } from './template-pane.tsx';

const NOTICE_MS = 7000;

export function App(): JSX.Element {
  const [user, setUser] = useState('member');
  const { snapshot, isOnline } = useSnapshot(user);
  return (
    <>
      {!isOnline && (
        <p class="notice" role="alert">
          The playground has stopped. This page reconnects when it is back.
        </p>
      )}
      {snapshot && <Workspace snapshot={snapshot} onSwitch={setUser} />}
    </>
  );
}

function Workspace({ snapshot, onSwitch }: { snapshot: Snapshot; onSwitch(user: string): void }): JSX.Element {
  const [screen, setScreen] = useState<Screen>({});
  const [notice, setNotice] = useNotice();
  const { channels, messages, modal } = snapshot;
  // What one person opened is not shown to the next, unless they can see where it came from.
  const runId = messages.some((message) => runOf(message) === screen.runId) ? screen.runId : undefined;
  const template = snapshot.templates.find(({ name }) => name === screen.template);
  const picture = messages.flatMap(({ files = [] }) => files).find(({ id }) => id === screen.picture?.id);
  const channel = screen.place === 'home' ? undefined : (channels.find(({ id }) => id === screen.place) ?? channels[0]);
  const inChannel = messages.filter((message) => message.channel === channel?.id);
  const parent = inChannel.find(({ ts }) => ts === screen.threadTs);

  const session: Session = {
    ...snapshot,
    screen: { ...screen, runId, picture, place: channel?.id ?? 'home' },
    show: (changes) =>
      setScreen((current) => ({ ...current, ...(changes.runId && { template: undefined }), ...changes })),
    visit: (place) => setScreen({ place }),
    async act(action, form) {
      const outcome = await sendAction(snapshot.me.id, action, form);
      setNotice(outcome.problem ?? outcome.warning);
      const isReply = action.type === 'say' && action.threadTs;
      if (outcome.ts && !isReply) session.show({ followFrom: outcome.ts });
      return outcome;
    },
  };

  const { followFrom } = screen;
  const answered = followFrom && inChannel.find(({ thread_ts = '' }) => thread_ts >= followFrom)?.thread_ts;
  useEffect(() => {
    if (answered) session.show({ threadTs: answered, runId: undefined, followFrom: undefined });
  }, [answered]);

  return (
    <SessionContext.Provider value={session}>
      <div class="workspace">
        <Sidebar onSwitch={onSwitch} />
        <main class="panes">
          {channel ? <ChannelPane key={channel.id} channel={channel} /> : <HomePane />}
          {channel && parent && <ThreadPane key={parent.ts} channel={channel} parent={parent} />}
          {runId && !template && <RunPanel key={runId} id={runId} />}
          {template && <TemplatePane key={template.name} template={template} channel={channel?.id} />}
        </main>
      </div>
      {modal && <Modal key={modal.id} view={modal} />}
      {picture && <PictureViewer file={picture} />}
      {notice && (
        <p class="notice" role="alert">
          {notice}
        </p>
      )}
    </SessionContext.Provider>
  );
}

function useNotice(): [string | undefined, (text: string | undefined) => void] {
  const [notice, setNotice] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return [notice, setNotice];
}
