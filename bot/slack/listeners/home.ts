import type { Surface } from '../../engine/report/surface.ts';
import { BusyError, UsageError } from '../../errors.ts';
import { translator } from '../../language/line.ts';
import type { Edge } from '../edge.ts';
import { wordsForBusy } from '../faults.ts';
import { plainMessage } from '../render/blocks.ts';
import { renderHome } from '../render/home.ts';
import type { Workspace } from '../workspace.ts';

/** Never throws: a page that is not drawn is no reason for Slack to send the event again, or to fail a click. */
export async function publishHome({ door, workspace }: Edge, user: string): Promise<void> {
  const operations = door.as({ via: 'command', user, channel: user, isPrivate: true });
  const t = translator(await operations.language().catch(() => 'en'));
  const blocks = await operations
    .overview(() => channelsOf(workspace, user))
    .then((overview) => renderHome(t, overview))
    .catch((err: unknown) => {
      if (err instanceof UsageError) return plainMessage(t.word(err.words)).blocks;
      if (err instanceof BusyError) return plainMessage(t.word(wordsForBusy(err))).blocks;
      door.log.error({ err, user }, 'The App Home could not be read');
      return plainMessage(t('home.failed')).blocks;
    });
  await workspace.client.views
    .publish({ user_id: user, view: { type: 'home', blocks } })
    .catch((err: unknown) => door.log.warn({ err, user }, 'The App Home was not published'));
}

/**
 * What is started from the App Home goes on in direct messages, after the form has closed. So the page is drawn again
 * as such a run shows its receipt, asks and ends.
 */
export function refreshingHome(surface: Surface, edge: Edge): Surface {
  return {
    download: surface.download.bind(surface),
    refresh: surface.refresh.bind(surface),
    async deliver(run, notice, maybeSent) {
      const posted = await surface.deliver(run, notice, maybeSent);
      const { via, user, channel } = run.request;
      const isNews = ['receipt', 'prompt', 'final_receipt'].includes(notice.kind);
      if (isNews && via === 'command' && channel.startsWith('D')) await publishHome(edge, user);
      return posted;
    },
  };
}

async function channelsOf(workspace: Workspace, user: string): Promise<Set<string>> {
  const options = { user, types: 'public_channel,private_channel,mpim' };
  return new Set((await workspace.all<{ id: string }>('users.conversations', 'channels', options)).map(({ id }) => id));
}
