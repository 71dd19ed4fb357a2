import express, { Router } from 'express';
import { ApiError } from './api-error.ts';
import { acceptContent, FROM_BOT } from './methods/chat.ts';
import { type Args, isTrue } from './methods/method.ts';
import type { Site } from './site.ts';
import type { ResponseTarget } from './tickets.ts';
import { type ApiCall, logCall, readArguments } from './web-api.ts';

export function responseUrl({ origin, tickets }: Site, target: ResponseTarget): string {
  return `${origin}/responses/${tickets.issueResponse(target)}`;
}

export function responseRoutes(site: Site, calls: ApiCall[]): Router {
  return Router().post('/responses/:id', express.json({ type: () => true, limit: '4mb' }), (request, response) => {
    const args = readArguments(request.body ?? {});
    try {
      respond(site, site.tickets.spendResponse(request.params.id), args);
      response.json({ ok: true });
      logCall(site, calls, { method: 'response_url', args });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      response.status(error.code.endsWith('_url') ? 404 : 400).json({ ok: false, error: error.code });
      logCall(site, calls, { method: 'response_url', args, error: error.code, details: error.details });
    }
  });
}

/** Applies a reply sent to a `response_url` or in a command's ack. It needs no membership of the channel. */
export function respond({ workspace }: Site, target: ResponseTarget, args: Args): void {
  const source = target.source && workspace.find(target.source);
  if (source && isTrue(args.delete_original)) {
    workspace.remove(source);
  } else if (source && args.replace_original !== 'false') {
    // After a click, Slack replaces the message unless it is told not to.
    workspace.revise(source, acceptContent(args));
  } else {
    const visibleTo = args.response_type === 'in_channel' ? undefined : target.user;
    workspace.post({
      ...FROM_BOT,
      ...acceptContent(args),
      channel: target.channel,
      thread_ts: args.thread_ts,
      visibleTo,
    });
  }
}
