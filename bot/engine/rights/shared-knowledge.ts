import type { Config } from '../../catalog/config/config.ts';
import type { Asker } from './rights.ts';

/** The channels whose documents this person may search from here, beside the channel's own. */
export function sharedChannels(channels: Config['channels'], { person, channel }: Asker): string[] {
  const isInside = (person.kind === 'member' || person.kind === 'operator') && !channel.shared;
  return isInside ? Object.keys(channels).filter((id) => channels[id]?.share_knowledge) : [];
}
