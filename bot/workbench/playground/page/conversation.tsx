import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Channel } from '../../fake-slack/model.ts';
import { Composer } from './composer.tsx';
import { Icon } from './icons.tsx';

const NEAR_END_PX = 80;

interface Props {
  label: string;
  channel: Channel;
  threadTs?: string;
  header: ComponentChildren;
  footer?: ComponentChildren;
  children: ComponentChildren;
}

/** A pane of messages with a composer. Files may be dropped anywhere on it. */
export function Conversation({ label, channel, threadTs, header, footer, children }: Props): JSX.Element {
  const [files, setFiles] = useState<File[]>([]);
  const [isDragging, setDragging] = useState(false);
  const scroller = useFollowEnd();

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setDragging(true);
  }

  function onDrop(event: DragEvent): void {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    setDragging(false);
    setFiles([...files, ...event.dataTransfer.files]);
  }

  return (
    <section
      class={threadTs ? 'pane thread' : 'pane'}
      aria-label={label}
      onDragOver={onDragOver}
      onDragLeave={() => setDragging(false)}
      onDrop={onDrop}
    >
      {header}
      <div class="scroller" ref={scroller}>
        <div class="messages" role="log">
          {children}
        </div>
      </div>
      {footer}
      <Composer channel={channel} threadTs={threadTs} files={files} setFiles={setFiles} />
      {isDragging && (
        <div class="drop-target">
          <Icon name="attach" />
          Drop to attach
        </div>
      )}
    </section>
  );
}

/** Stays at the end as messages and pictures arrive, unless the reader has scrolled up. */
function useFollowEnd(): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const scroller = ref.current;
    if (!scroller?.firstElementChild) return;
    let isFollowing = true;
    let lastTop = 0;
    scroller.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = scroller;
      isFollowing = scrollHeight - scrollTop - clientHeight < NEAR_END_PX || (isFollowing && scrollTop >= lastTop);
      lastTop = scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (isFollowing && scroller.querySelector('article')) scroller.scrollTop = scroller.scrollHeight;
    });
    observer.observe(scroller);
    observer.observe(scroller.firstElementChild);
    return () => observer.disconnect();
  }, []);
  return ref;
}
