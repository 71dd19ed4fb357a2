import type { CallSpec } from '../../../catalog/templates/step-spec.ts';
import type { Words } from '../../../language/line.ts';
import type { Brief, Nomination, Round, Tool } from '../../../planner/planner.ts';
import { mayServeUnasked, withSearchFirst } from '../../../planner/unasked.ts';
import { fileKey } from '../../../store/files/run-files.ts';
import { promptMs } from '../../core.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import { type Run, storedFiles, withAttachments } from '../../record/run.ts';
import { sealRound } from '../../record/sealing.ts';
import { toolsFor } from '../../rights/offered.ts';
import { deprecationNotes } from './deprecation.ts';
import { failure } from './failure.ts';
import { lookAround } from './gather.ts';
import { historyOf, loadEarlier, requestOf, resultsOf } from './history.ts';
import { missedAsOff } from './off-skills.ts';
import { pin } from './pin.ts';
import { readingForm } from './reading-form.ts';
import { withdrawReplaced, withdrawWaiting } from './replace.ts';
import { liveShortlist } from './shortlist.ts';
import { readAhead, warmLikely } from './warm.ts';

/** One round of planning: the shortlist if there is none yet, the planner's decision, and the steps that follow. */
export async function plan(engine: Engine, run: Run): Promise<RunEvent[]> {
  if (!run.shortlist) readAhead(engine, run);
  const { note, ...brief } = await briefOf(engine, run);
  const routed: RunEvent[] = run.shortlist ? [] : [{ type: 'routed', ...brief.shortlist }];
  if (note) routed.push({ type: 'noted', note });
  const { fits, candidates } = brief.shortlist;
  const best = brief.tools.get(candidates[0]?.id ?? '');
  warmLikely(engine, run, best);
  const found = await lookAround(engine, run, fits ? best : undefined);
  if (found) return [...routed, found];

  const round = sealRound(engine, run.request.user, await engine.planner(brief, run.request.user));
  const { by, tokens, durationMs, rejections } = round;
  engine.log.info({ run: run.id, by, tokens, ms: durationMs, rejections: rejections.length }, 'Round planned');

  const off = await missedAsOff(engine, run, brief, round);
  const next = off[0]?.type === 'halted' ? [] : await consequencesOf(engine, run, round, brief.tools);
  return [...routed, { type: 'planned', round }, ...off, ...next];
}

async function briefOf(engine: Engine, run: Run): Promise<Brief & { note?: Words }> {
  const { request, admission } = run;
  const [policy, asker] = await Promise.all([engine.policy(), engine.gate.asker(request)]);
  const offered = toolsFor(engine.catalog(), policy, asker).filter((tool) => !request.unasked || mayServeUnasked(tool));
  const tools = new Map(offered.map((tool) => [tool.id, tool]));
  const history = historyOf(run, await loadEarlier(engine.journal, run, admission?.history ?? []));

  const written = requestOf(run, request.attachments);
  const { text, files } = written;
  const allowed = (id: string): boolean => tools.has(id);
  const route = (): ReturnType<typeof liveShortlist> =>
    liveShortlist(engine, run.id, {
      text,
      allowed,
      attachments: files.map((file) => file.name),
      history: history.map((turn) => turn.text),
    });

  const routed = run.shortlist ? { shortlist: run.shortlist } : await route();

  return {
    ...written,
    context: run.context,
    unasked: request.unasked,
    timezone: asker.person.timezone,
    now: run.requestedAt,
    history,
    ...(request.unasked ? { shortlist: withSearchFirst(routed.shortlist, tools) } : routed),
    rounds: run.rounds,
    resumedAfter: run.resumedAfter,
    results: resultsOf(run),
    replies: repliesOf(run),
    tools,
    search: async (query) => (await liveShortlist(engine, run.id, { text: query, allowed })).shortlist,
    readFile: (file) => engine.files.get(fileKey(file.id)),
  };
}

function repliesOf(run: Run): Brief['replies'] {
  const replies = run.prompts.flatMap(({ prompt, answer, rounds }) => {
    if (!answer || prompt.kind !== 'question' || (prompt.fields && !prompt.reading)) return [];
    const { text, quoted, values, attachments } = answer;
    // Only a form gives neither words nor a file without a parameter.
    const isForm = prompt.fields && text === '' && attachments.every(({ parameter }) => parameter);
    const filled = isForm ? withAttachments(run, prompt.fields ?? {}, values, attachments) : undefined;
    return [[rounds - 1, { text, quoted, files: storedFiles(run, attachments), values: filled }]];
  });
  return Object.fromEntries(replies);
}

async function consequencesOf(engine: Engine, run: Run, round: Round, tools: Brief['tools']): Promise<RunEvent[]> {
  if (round.failure) return failure(round.failure);
  if (round.withdraws) await withdrawWaiting(engine, run);
  if (round.question) {
    const tool = round.reading && tools.get(round.reading.tool);
    const form = round.reading && tool && readingForm(round.reading, tool);
    const expiresAt = engine.now() + promptMs(engine);
    return [{ type: 'prompted', kind: 'question', text: round.question, ...form, expiresAt }];
  }
  const [first] = round.nominations;
  const template = first && tools.get(first.tool)?.template;
  if (template) return [{ type: 'template_chosen', template, input: first.input }];

  const calls = round.nominations.map((nomination) => callOf(run, round, nomination, tools.get(nomination.tool)));
  const steps = await Promise.all(calls.map((call) => pin(engine, run, call)));
  await withdrawReplaced(engine, run, steps);
  return first ? [{ type: 'steps_added', steps }, ...(await deprecationNotes(engine, run, steps))] : [];
}

function callOf(run: Run, round: Round, nomination: Nomination, tool: Tool | undefined): CallSpec {
  const sensitive = tool?.sensitive ?? [];
  const secretsToAsk = sensitive.filter((name) => name in nomination.input || tool?.input.required?.includes(name));
  const askFor = [...new Set([...nomination.askFor, ...secretsToAsk])];
  // A call comes after every effect that the planner had seen, so that an undo takes them in reverse.
  const needs = [...run.steps.values()]
    .filter(
      ({ spec, phase, claim }) =>
        phase === 'completed' && (nomination.needs.includes(spec.name) || claim?.effect !== 'none'),
    )
    .map(({ spec }) => spec.name);
  return {
    kind: 'call',
    name: nomination.step,
    needs: [...needs, ...nomination.needs.filter((name) => round.nominations.some(({ step }) => step === name))],
    blanks: nomination.blanks,
    skill: nomination.tool,
    input: Object.fromEntries(Object.entries(nomination.input).filter(([name]) => !sensitive.includes(name))),
    author: round.by === 'model' ? 'model' : 'requester',
    askFor: askFor.length > 0 ? askFor : undefined,
    onError: 'report',
  };
}
