import { describeProblem } from '../catalog/registry/registry.ts';
import type { Steered } from '../engine/steer/steering.ts';
import { UsageError } from '../errors.ts';
import type { Renderers } from '../operations/commands/command.ts';
import { exitOf, follow, type ResultOptions, report } from './follow.ts';
import {
  runsText,
  schedulesText,
  skillJson,
  skillsText,
  skillText,
  spendingText,
  templatesText,
  tokensText,
} from './listings.ts';
import { EXIT, print, printJson, tell } from './output.ts';
import { tableText, whyText } from './run-text.ts';
import { saveFiles } from './save-files.ts';
import type { Session } from './session.ts';
import { replyOf, showReply } from './skill-reply.ts';

interface Showing extends ResultOptions {
  session: Session;
  /** The run that the command opened, if it opened one. */
  id: string;
  limit: number;
}

const authoring = (): Promise<typeof import('./template-results.ts')> => import('./template-results.ts');
const records = (): Promise<typeof import('./audit/records.ts')> => import('./audit/records.ts');

/** Each prints its result, and returns the exit status. */
export const RESULTS: Renderers<Showing, number | Promise<number>> = {
  asked: async (_, showing) => report(await follow(showing.session, showing.id, showing), showing),

  async started({ outcome, advice }, showing) {
    if (!outcome.ok) throw new UsageError(`${outcome.message}\nNothing was started.`);
    const view = await follow(showing.session, showing.id, showing);
    if (advice && view.status === 'completed') tell(advice);
    return report(view, showing);
  },

  async called({ outcome: { ok, message } }, showing) {
    if (!ok) return showReply({ code: 400, message: String(message), data: null }, EXIT.failed, showing);
    const view = await follow(showing.session, showing.id, showing);
    if (view.status === 'waiting' && !showing.json) return report(view, showing);
    return showReply({ ...replyOf(view), run: view.id }, exitOf(view), showing);
  },

  async administered({ outcome }, showing) {
    if (!outcome.ok) throw new UsageError(outcome.message);
    const view = await follow(showing.session, showing.id, showing);
    const [step] = Object.values(view.steps);
    if (!step || view.status === 'waiting') return report(view, showing);
    const { code, message, output: data } = step;
    if (showing.json) printJson({ code, message, data, run: view.id });
    else if (view.status === 'completed') print([...view.shown.tables.map(tableText), message].join('\n\n'));
    else tell(message);
    return exitOf(view);
  },

  steered: (result, showing) => ifTaken(result, result.run, showing),
  undoing: (result, showing) => ifTaken(result, showing.id, showing),
  async cancelled(result, showing) {
    const exit = await ifTaken(result, result.run, showing);
    return result.outcome.ok && exit !== EXIT.waiting ? EXIT.ok : exit;
  },

  /** Looking at a run succeeds whatever state it is in. */
  async status({ run }, showing) {
    const { view, files } = await showing.session.operations.progress(run);
    if (showing.out) await saveFiles(showing.session, files, showing.out);
    report(view, showing);
    return EXIT.ok;
  },

  async why({ run }, showing) {
    const { view } = await showing.session.operations.progress(run);
    return show(showing, { shortlist: view.shortlist, rounds: view.rounds }, whyText(view));
  },

  async runs({ runs, hasMore }, showing) {
    const views = showing.json && (await showing.session.operations.views(runs.map(({ id }) => id)));
    return show(
      showing,
      views,
      runsText(runs),
      hasMore ? [`These are the latest ${runs.length}. For more, raise --limit.`] : [],
    );
  },

  saved: async ({ saved }, { json }) => (await authoring()).writeSaved(saved, json),
  dry_run: async ({ dry }, { json }) => (await authoring()).showDryRun(dry, json),
  templates: ({ templates }, showing) => show(showing, templates, templatesText(templates)),
  skills({ skills, problems = [] }, showing) {
    const sorted = skills.toSorted((a, b) => a.manifest.id.localeCompare(b.manifest.id));
    return show(showing, sorted.map(skillJson), skillsText(sorted), problems.map(describeProblem));
  },
  abilities: (offer, showing) => RESULTS.skills({ ...offer, kind: 'skills' }, showing),
  skill: ({ skill }, showing) => show(showing, skillJson(skill), skillText(skill)),
  schedules: ({ shown }, showing) =>
    show(
      showing,
      shown,
      schedulesText(shown),
      shown.flatMap(({ id, warning }) => (warning ? `${id}: ${warning}` : [])),
    ),
  token: ({ token }, showing) =>
    show(showing, token, token.token, [
      `This is ${token.id}, for ${token.user} until ${token.expires_at}. It is not shown again.`,
    ]),
  tokens: ({ tokens }, showing) => show(showing, tokens, tokensText(tokens)),
  revoked: ({ token }, showing) => show(showing, token, `Revoked ${token.id} of ${token.user}.`),
  spending: ({ spending }, showing) => show(showing, spending, spendingText(spending)),
  search: async ({ filter }, { session, limit, json }) => (await records()).search(session, filter, limit, json),
  export: async ({ filter }, { session }) => (await records()).exportSearch(session, filter),
};

/** Follows the run `next`, unless what was asked of `run` was refused. */
async function ifTaken(
  { run, outcome }: { run: string; outcome: Steered },
  next: string,
  showing: Showing,
): Promise<number> {
  if (outcome.errors) throw new UsageError(outcome.message);
  if (outcome.ok) return report(await follow(showing.session, next, showing), showing);
  tell(String(outcome.message));
  if (showing.json) printJson((await showing.session.operations.progress(run)).view);
  return EXIT.failed;
}

function show({ json }: ResultOptions, value: unknown, text: string, notes: string[] = []): number {
  if (json) printJson(value);
  else print(text);
  for (const note of notes) tell(note);
  return EXIT.ok;
}
