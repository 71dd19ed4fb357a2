import type { Input } from '../../catalog/registry/json-schema.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { USER_EXPORT } from '../../engine/record/others.ts';
import type { RunFilter } from '../../engine/record/run-index.ts';
import { isAdmin, refusalOfSkill } from '../../engine/rights/rights.ts';
import { valuesOfPairs } from '../../engine/steer/form.ts';
import { UsageError } from '../../errors.ts';
import { concealer } from '../../operations/audit/conceal.ts';
import { describeRecord } from '../../operations/audit/describe.ts';
import { RETENTION, SEARCH_EXPORT, USER_ERASE } from '../../operations/audit/people.ts';
import { type AuditRecord, recordOf } from '../../operations/audit/record.ts';
import { type Page, searchPage } from '../../operations/audit/search.ts';
import { shorten } from '../../shorten.ts';
import { code, plain, who } from '../markup.ts';
import { context, fallbackText, localTime, plainMessage, type Rendered, section } from '../render/blocks.ts';
import { RUN_LABELS } from '../render/receipt.ts';
import type { CommandCall, Commands } from './command.ts';
import { maySee } from './project.ts';
import { tryToStart } from './start.ts';

const RECORDS_SHOWN = 8;
/** Slack waits three seconds for a command. */
const RECORDS_EXPORTED = 100;
const LINES_SHOWN = 10;

const AUDIT_USAGE = 'audit [export] [user= involving= skill= channel= outcome= since= until=]';
const USER_USAGE = 'user export|erase @PERSON';

export const AUDIT_COMMANDS: Commands = {
  audit: {
    usage: AUDIT_USAGE,
    summary: 'Search the runs that you may see. An export comes as a direct message.',
    async run(call) {
      const words = call.words.filter((word) => word !== 'search').join(' ');
      if (words !== '' && words !== 'export') return plainMessage(`Use: /skill ${AUDIT_USAGE}`);
      try {
        return await (words === 'export' ? exportSearch(call) : showSearch(call));
      } catch (error) {
        if (error instanceof UsageError) return plainMessage(error.message);
        throw error;
      }
    },
  },
  user: {
    usage: USER_USAGE,
    summary: "For admins: hand over, or erase, what is stored of a person's runs.",
    async run(call) {
      const [action, user, stray] = call.words;
      if (!user || stray || (action !== 'export' && action !== 'erase'))
        return plainMessage(`Use: /skill ${USER_USAGE}`);
      return startInPrivate(call, action === 'export' ? USER_EXPORT : USER_ERASE, { user });
    },
  },
  retention: {
    usage: 'retention [days=N]',
    summary: 'For admins: remove old runs now.',
    run: async (call) =>
      call.words.length > 0
        ? plainMessage('Use: /skill retention [days=N]')
        : startInPrivate(call, RETENTION, valuesOfPairs(call.pairs)),
  },
};

/** The run goes to the asker's direct messages. The gate refuses anyone but an admin, which puts that on record. */
async function startInPrivate(call: CommandCall, name: string, values: Input): Promise<Rendered> {
  const { runId, via, user } = call;
  const occasion = { runId, via, user, channel: await call.workspace.conversationOf(user) };
  const { errors } = await tryToStart(call, occasion, { kind: 'skill', name }, { values, attachments: [] });
  const faults = Object.values(errors).join('\n');
  return plainMessage(faults ? `${faults}\nNothing was started.` : `Run ${runId} goes on in our direct messages.`);
}

async function search(call: CommandCall, limit: number): Promise<Page<AuditRecord>> {
  // Loaded on use: it brings in zod, which would slow every cold start of the ingress.
  const { parseSearch } = await import('../../operations/audit/search-filter.ts');
  const filter = withinSight(call, parseSearch(Object.fromEntries(call.pairs), call.core.now()));
  const { items, next } = await searchPage(call.core, filter, limit);
  const records = items.filter((run) => maySee(call, run)).map(recordOf);
  return { items: concealer(call.core.catalog())(records), next };
}

/** Narrows a search to what `maySee` allows, so that not even a cursor or a short page tells of anything else. */
function withinSight({ isPrivate, policy, asker, channel, user }: CommandCall, filter: RunFilter): RunFilter {
  if (isPrivate && (isAdmin(policy, asker.person) || filter.user === user)) return filter;
  if ((filter.channel ?? channel) === channel) return { ...filter, channel };
  throw new UsageError(
    isPrivate
      ? 'In another channel you can search only your own runs. Add user= and your name.'
      : 'Everyone here would see the answer, so this searches only this channel. Use the slash command /skill audit.',
  );
}

async function showSearch(call: CommandCall): Promise<Rendered> {
  const { items, next } = await search(call, RECORDS_SHOWN);
  if (items.length === 0) return plainMessage('No run that you may see here matches.');
  const more = next ? [context(`For more: ${code(continuation(call, 'audit', next))}`)] : [];
  return {
    text: fallbackText(items.map(({ id, status }) => `${id} ${status}`).join('\n')),
    blocks: [...items.map((record) => section(renderRecord(record, call.isPrivate))), ...more],
  };
}

async function exportSearch(call: CommandCall): Promise<Rendered> {
  const { core, workspace, runId, via, user } = call;
  const { items, next } = await search(call, RECORDS_EXPORTED);
  if (items.length === 0) return plainMessage('No run that you may see here matches.');
  const { jsonLine } = await import('../../operations/audit/export.ts');
  const file = Buffer.from(items.map((record) => `${jsonLine(record)}\n`).join(''));
  const channel = await workspace.conversationOf(user);
  const manifest = core.catalog().registry.resolve(SEARCH_EXPORT)?.manifest;
  const refusal = manifest && refusalOfSkill(call.policy, call.asker, manifest);

  // The record is stored before anything leaves, and speaks only after the file, so that its receipt comes below that.
  const input = { search: call.pairs.map((pair) => pair.join('=')).join(' '), runs: items.map(({ id }) => id) };
  const ask = { kind: 'skill', skill: SEARCH_EXPORT, input: refusal ? { ...input, runs: [] } : input } as const;
  await openRun({ ...core, wake: async () => undefined }, runId, { via, user, channel, ask, attachments: [] });
  try {
    if (refusal) return plainMessage(refusal);
    await workspace.client.filesUploadV2({ channel_id: channel, file, filename: 'audit.jsonl' });
  } finally {
    await core.wake(runId, 1);
  }
  const more = next ? ` For the next ${RECORDS_EXPORTED}: ${continuation(call, 'audit export', next)}` : '';
  return plainMessage(`I sent you audit.jsonl in our direct messages.${more}`);
}

function continuation({ pairs }: CommandCall, command: string, after: string): string {
  const filters = Object.entries({ ...Object.fromEntries(pairs), after }).map(([name, value]) => `${name}=${value}`);
  return `/skill ${command} ${filters.join(' ')}`;
}

/** Only a private reply mentions the requester, so that a search pings nobody. */
function renderRecord(record: AuditRecord, isPrivate: boolean): string {
  const { id, status, user, channel, requested_at: requestedAt } = record;
  const [emoji, label] = RUN_LABELS[status];
  const lines = describeRecord(record).map(([name, text]) => `*${name}* ${plain(shorten(text, 240))}`);
  const hidden = lines.splice(LINES_SHOWN - 1, lines.length - LINES_SHOWN).length;
  if (hidden > 0) lines.push(`An export has ${hidden} more lines.`);
  const asker = isPrivate ? who(user) : plain(user);
  const place = /^[CG]/.test(channel) ? `<#${channel}>` : plain(channel);
  const heading = `${emoji} ${code(id)} ${label} · ${asker} in ${place} · ${localTime(Date.parse(requestedAt))}`;
  return [heading, ...lines].join('\n');
}
