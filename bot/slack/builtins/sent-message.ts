import type { KnownBlock, MessageMetadata } from '@slack/types';
import type { CallContext } from '../../skill-api/protocol.ts';
import { SENT } from '../conversations.ts';
import { who } from '../markup.ts';
import { context, messageOfPieces } from '../render/blocks.ts';

/** A message that the bot sends for someone. Its metadata says for whom, since only they may change it. */
export function sentMessage(
  text: string,
  { user: { id: sender }, pieces }: CallContext,
): { text: string; blocks: KnownBlock[]; metadata: MessageMetadata } {
  const message = messageOfPieces(text, pieces?.text);
  return {
    text: message.text,
    blocks: [...message.blocks, context(`Sent for ${who(sender)}`)],
    metadata: { event_type: SENT, event_payload: { sender } },
  };
}
