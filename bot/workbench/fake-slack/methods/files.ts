import { z } from 'zod';
import { ApiError } from '../api-error.ts';
import { acceptBlocks } from '../block-limits.ts';
import type { FileShelf, StoredFile } from '../file-shelf.ts';
import { APP, type SlackFile } from '../model.ts';
import { wireFile } from '../wire.ts';
import type { Workspace } from '../workspace.ts';
import { FROM_BOT } from './chat.ts';
import { joinedChannel, type Methods } from './method.ts';

const SNIPPET_BYTES = 1024 * 1024;

const completed = z.array(z.object({ id: z.string(), title: z.string().optional() })).min(1);

export const fileMethods: Methods = {
  'files.info': {
    tier: 4,
    scope: 'files:read',
    run({ files, workspace }, args) {
      const { file } = existing(files, args.file);
      return { file: { ...wireFile(file), shares: sharesOf(workspace, file) } };
    },
  },
  'files.delete': {
    tier: 3,
    scope: 'files:write',
    run({ files, workspace }, args) {
      const stored = existing(files, args.file);
      if (stored.file.user !== APP.userId) throw new ApiError('cant_delete_file');
      files.delete(stored);
      const isKept = ({ id }: SlackFile): boolean => id !== stored.file.id;
      for (const message of workspace.messages.filter((it) => it.files && !it.files.every(isKept))) {
        // The message stays, even with nothing in it. In Slack it then says that the file was deleted.
        workspace.revise(message, { files: message.files?.filter(isKept) });
      }
      return {};
    },
  },
  'files.getUploadURLExternal': {
    tier: 4,
    scope: 'files:write',
    run({ files, origin }, args) {
      const size = Number(args.length);
      if (!args.filename) throw new ApiError('invalid_arguments', ['missing required field: filename']);
      if (!(size > 0)) throw new ApiError('missing_argument', ['length must be greater than 0']);
      if (args.snippet_type && size > SNIPPET_BYTES) throw new ApiError('snippet_too_large');
      const { id } = files.reserve(args.filename, APP.userId, size).file;
      return { file_id: id, upload_url: `${origin}/upload/v1/${id}` };
    },
  },
  'files.completeUploadExternal': {
    tier: 4,
    scope: 'files:write',
    run(site, args) {
      const given = completed.safeParse(args.files);
      if (!given.success) throw new ApiError('invalid_arguments', ['files must list at least one id']);
      if (args.channel_id && !/^[CGDZ]/.test(args.channel_id)) {
        throw new ApiError('invalid_arguments', ['channel_id must be a conversation id [json-pointer:/channel_id]']);
      }
      const channel = args.channel_id && joinedChannel(site, args.channel_id).id;
      const blocks = args.blocks && !args.initial_comment ? acceptBlocks(args.blocks) : undefined;
      const uploads = given.data.map(({ id, title }) => {
        const stored = site.files.get(id);
        if (stored?.stage !== 'sent') throw new ApiError('file_not_found');
        return { stored, title };
      });
      for (const { stored, title } of uploads) {
        stored.file.title = title ?? stored.file.name;
        site.files.complete(stored);
      }
      const files = uploads.map(({ stored }) => stored.file);
      const content = { ...FROM_BOT, subtype: 'file_share', text: args.initial_comment ?? '', blocks };
      const show = (): void => {
        const kept = files.filter(({ id }) => site.files.get(id)?.stage === 'complete');
        if (channel && kept.length > 0)
          site.workspace.post({ ...content, files: kept, channel, thread_ts: args.thread_ts });
      };
      if (site.settings.shareDelayMs > 0) setTimeout(show, site.settings.shareDelayMs).unref();
      else show();
      return { files: files.map(wireFile) };
    },
  },
};

/** The messages that hold a file, by kind of conversation and then by its id. */
function sharesOf(workspace: Workspace, { id }: SlackFile): Record<string, Record<string, object[]>> {
  const shares: Record<string, Record<string, object[]>> = {};
  for (const { channel, ts, thread_ts } of workspace.messages.filter((it) =>
    it.files?.some((file) => file.id === id),
  )) {
    const kind = ['public', 'shared'].includes(workspace.channel(channel).kind) ? 'public' : 'private';
    shares[kind] = { ...shares[kind], [channel]: [...(shares[kind]?.[channel] ?? []), { ts, thread_ts }] };
  }
  return shares;
}

function existing(files: FileShelf, id = ''): StoredFile {
  const stored = files.get(id);
  if (stored?.stage === 'complete') return stored;
  throw new ApiError(stored?.stage === 'deleted' ? 'file_deleted' : 'file_not_found');
}
