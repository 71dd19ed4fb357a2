import type { KnownBlock, MessageMetadata } from '@slack/types';
import type { Directory } from '../../engine/people/directory.ts';
import { namesOf } from '../../engine/report/names.ts';
import type { CallContext } from '../../skill-api/protocol.ts';
import { SENT } from '../conversations.ts';
import { who } from '../markup.ts';
import { context, messageOfPieces } from '../render/blocks.ts';
import { idsIn, withNames } from '../render/names.ts';

/** A message that the bot sends for someone. Its metadata says for whom, since only they may change it. */
export async function sentMessage(
  directory: Directory,
  channel: string,
  text: string,
  { user: { id: sender }, pieces }: CallContext,
): Promise<{ text: string; blocks: KnownBlock[]; metadata: MessageMetadata }> {
  const written = messageOfPieces(text, pieces?.text);
  const names = pieces?.text ? {} : await namesOf(directory, idsIn(written), channel);
  const message = withNames(written, names, { links: true });
  return {
    text: message.text,
    blocks: [...message.blocks, context(`Sent for ${who(sender)}`)],
    metadata: { event_type: SENT, event_payload: { sender } },
  };
}
