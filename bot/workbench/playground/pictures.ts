import type { SlackFile } from '../fake-slack/model.ts';

/** Whether a file is an image that browsers show and that cannot hold a script. */
export function isPicture({ mimetype }: Pick<SlackFile, 'mimetype'>): boolean {
  return /^image\/(png|jpeg|gif|webp|avif)$/.test(mimetype);
}
