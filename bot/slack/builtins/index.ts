import { readThread } from './read-thread.ts';
import { sendNotification } from './send-notification.ts';

export const SLACK_BUILTINS = [sendNotification, readThread];
