import { withName, withNamesBeside } from './context.ts';
import { earlierStep } from './known-results.ts';
import { estimateTokens, type Message } from './model/model.ts';
import type { EarlierRun, Written } from './planner.ts';
import { withoutSensitive } from './sensitive.ts';
import { reportOf } from './step-report.ts';
import { clip, summarize } from './summary.ts';
import type { Planning } from './transcript.ts';
import { hideTypedSecrets } from './typed-secrets.ts';

const MIN_RESULT_TOKENS = 115;
const MAX_STEPS_SHOWN = 12;
const GAP_TOKENS = 40;
const STILL_WAITING =
  'Calling one of those skills now withdraws all the calls that await approval, so repeat any that are still wanted.';

type ShownParts = { text?: string; quoted?: string[]; files?: string[] };

/**
 * The thread so far. If it is too long, its first message stays, since that says what it is about, and then as many
 * of the latest as fit, each one whole.
 */
export function earlierMessages(planning: Planning, maxTokens: number): { messages: Message[]; leftOut: number } {
  const { history, context } = planning.brief;
  let spare = maxTokens - GAP_TOKENS;
  const kept = new Map<number, Message[]>();
  const keep = (at: number): boolean => {
    const messages = messagesOf(planning, at, maxTokens);
    const tokens = estimateTokens(messages);
    if (tokens > spare) return false;
    spare -= tokens;
    kept.set(at, messages);
    return true;
  };
  if (history.length > 0) keep(0);
  for (let at = history.length - 1; at > 0 && keep(at); ) at -= 1;

  const leftOut = history.length - kept.size + (context?.leftOut ?? 0);
  const gap =
    context?.fault ?? (leftOut > 0 && `${leftOut} messages of this thread are left out here, for lack of room.`);
  const parts = [...history.keys()].map((at) => kept.get(at) ?? []);
  if (gap) parts.splice(1, 0, [{ role: 'user', text: `(${gap})` }]);
  return { messages: parts.flat(), leftOut };
}

/** A message as the model reads it. Only `text` is its writer's own word. */
export function describeWritten(planning: Planning, written: Written): string {
  const { text, quoted, files } = shownParts(planning, written);
  const parts = [
    text ?? '(no text)',
    quoted && `Forwarded or pasted with it: ${JSON.stringify({ data: quoted })}`,
    files && `Attached files: ${JSON.stringify({ data: files })}`,
  ];
  return parts.filter(Boolean).join('\n\n');
}

/** Each is absent if it is empty. */
function shownParts({ brief, known }: Planning, { text, quoted = [], files }: Written): ShownParts {
  const shown = (words: string): string =>
    withNamesBeside(hideTypedSecrets(words, [...brief.tools.values()]), brief.context);
  return {
    text: shown(text) || undefined,
    quoted: quoted.length > 0 ? quoted.map(shown) : undefined,
    files: files.length > 0 ? files.map(known.nameOf) : undefined,
  };
}

function messagesOf(planning: Planning, at: number, threadTokens: number): Message[] {
  const { history, context } = planning.brief;
  const turn = history[at] as EarlierRun;
  const shorten = (text: string): string => clip(text, Math.floor(threadTokens / 3));
  const written = { ...turn, text: shorten(turn.text), quoted: turn.quoted?.map(shorten) };
  const quotation = (): string =>
    JSON.stringify({ data: { from: turn.by && withName(turn.by, context), ...shownParts(planning, written) } });
  if (turn.remarkIn) {
    const next = at === history.length - 1 ? '\n\nThe requester now writes to you:' : '';
    return [{ role: 'user', text: `Earlier in the ${turn.remarkIn}: ${quotation()}${next}` }];
  }

  const steps = stepsOf(planning, at, threadTokens);
  const lines = [turn.own ? describeWritten(planning, written) : `Someone else asked you: ${quotation()}`];
  if (steps.length > 0) lines.push(`Steps that ran for this: ${JSON.stringify(steps)}`);
  if (turn.own && turn.results.some(({ status }) => status === 'awaiting approval')) lines.push(STILL_WAITING);
  return [
    { role: 'user', text: lines.join('\n\n') },
    { role: 'assistant', text: shorten(turn.answer) || '(no answer shown)' },
  ];
}

function stepsOf(planning: Planning, at: number, threadTokens: number): object[] {
  const { brief, known, names } = planning;
  const { results } = brief.history[at] as EarlierRun;
  // A follow-up is most often about the request before it.
  const isLatest = brief.history.findLastIndex((turn) => turn.results.length > 0) === at;
  const tokens = Math.max(MIN_RESULT_TOKENS, Math.floor(threadTokens / (isLatest ? 4 : 100) / results.length));
  // An input may hold a private result that was passed on by reference.
  const showInputs = !brief.history.slice(0, at + 1).some((turn) => turn.results.some((result) => result.private));
  return [...results.entries()].slice(-MAX_STEPS_SHOWN).map(([index, result]) => {
    const tool = brief.tools.get(result.skill);
    const input = tool && showInputs ? withoutSensitive(tool, result.input) : undefined;
    const report = reportOf(planning, earlierStep(at, index), result, tokens);
    return { skill: tool && names.of(tool), input: summarize(input, tokens, known), ...report };
  });
}
