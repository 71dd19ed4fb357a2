import { createChannel, invite } from './channels.ts';
import { find } from './find.ts';
import { readChannel } from './read-channel.ts';
import { readThread } from './read-thread.ts';
import { sendNotification } from './send-notification.ts';
import { updateMessage } from './update-message.ts';

export const SLACK_BUILTINS = [sendNotification, readThread, readChannel, find, updateMessage, createChannel, invite];
